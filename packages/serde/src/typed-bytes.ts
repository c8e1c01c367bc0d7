/** Reads bytes that a person has typed or pasted, in base64 or in hex. */

export const BYTE_ENCODINGS = ['base64', 'hex'] as const;
export type ByteEncoding = (typeof BYTE_ENCODINGS)[number];

/** Tools differ in case and separators, and in whether they write 0x or \x first. */
function fromHex(text: string): Buffer | undefined {
  const digits = text.replace(/\b0x|\\x|[\s:,]/gi, '');
  const bytes = Buffer.from(digits, 'hex');
  return /[^\da-f]/i.test(digits) || digits.length % 2 === 1 ? undefined : bytes;
}

/** Both alphabets are read, with or without padding. */
function fromBase64(text: string): Buffer | undefined {
  const digits = text.replace(/\s/g, '').replace(/={1,2}$/, '');
  const bytes = Buffer.from(digits, 'base64');
  return /[^\w+/-]/.test(digits) || digits.length % 4 === 1 ? undefined : bytes;
}

/** Returns undefined if the text is not in that encoding. It may be in quotes, as jq prints it. */
export function parseBytes(text: string, encoding: ByteEncoding): Buffer | undefined {
  const unquoted = text.trim().replace(/^"(.*)"$/, '$1');
  return encoding === 'hex' ? fromHex(unquoted) : fromBase64(unquoted);
}

/**
 * A key or a header is text, unless it starts with `base64:` or `hex:`. Returns undefined if what
 * follows is not in that encoding.
 */
export function parseTextOrBytes(text: string): Buffer | undefined {
  const encoding = BYTE_ENCODINGS.find((each) => text.startsWith(`${each}:`));
  return encoding ? parseBytes(text.slice(encoding.length + 1), encoding) : Buffer.from(text);
}

/** The encoding that a line seems to be in. It serves only for hints. */
export function likelyEncoding(line: string): ByteEncoding | undefined {
  if (line.trim().length < 8) return undefined;
  if (parseBytes(line, 'hex')) return 'hex';
  return !/\s/.test(line.trim()) && parseBytes(line, 'base64') ? 'base64' : undefined;
}
