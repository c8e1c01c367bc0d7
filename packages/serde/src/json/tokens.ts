/** Turns tokens that a scanner has accepted into values. */

export const Char = {
  Space: 0x20,
  Quote: 0x22,
  Plus: 0x2b,
  Comma: 0x2c,
  Minus: 0x2d,
  Dot: 0x2e,
  Zero: 0x30,
  Colon: 0x3a,
  OpenBracket: 0x5b,
  Backslash: 0x5c,
  CloseBracket: 0x5d,
  E: 0x65,
  F: 0x66,
  N: 0x6e,
  T: 0x74,
  U: 0x75,
  OpenBrace: 0x7b,
  CloseBrace: 0x7d,
} as const;

export function isSpace(byte: number): boolean {
  return byte === Char.Space || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

export function isDigit(byte: number): boolean {
  return byte >= Char.Zero && byte <= Char.Zero + 9;
}

/** Decodes a JSON string token. The bytes from `start` to `end` include the quotes. */
export function decodeString(bytes: Buffer, start: number, end: number): string {
  const text = bytes.toString('utf8', start + 1, end - 1);
  return text.includes('\\') ? (JSON.parse(`"${text}"`) as string) : text;
}
