/**
 * Others choose names such as an owner's, so each must stay one word in a shell. A terminal acts on a
 * control character even between quotes, so those are spelled as escapes.
 */
export function shellWord(text: string): string {
  if (/^[\w./:@-]+$/.test(text)) return text;
  if (!/[\p{Cc}\p{Cf}]/u.test(text)) return `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const bytes = [...new TextEncoder().encode(text)];
  return `$'${bytes.map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')}'`;
}
