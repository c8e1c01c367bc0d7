/** Writes counts, tables and users' text for a person to read. */

/** As JSON writes one UTF-16 code unit, so that escaped JSON keeps its meaning. */
function escape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Escapes control characters, so that a record cannot move the cursor or fake a line of output. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (char) =>
    char.split('').map(escape).join(''),
  );
}

export function formatCount(count: number): string {
  return count.toLocaleString('en');
}

export function plural(count: number, noun: string, many = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : many}`;
}

/** Returns one line for each row. The first row must have every column. */
export function alignColumns(rows: readonly string[][]): string[] {
  const widthOf = (column: number): number =>
    rows.reduce((widest, row) => Math.max(widest, row[column]!.length), 0);
  const widths = rows[0]!.map((_, column) => widthOf(column));
  const padded = rows.map((row) => row.map((cell, at) => cell.padEnd(widths[at]!)));
  return padded.map((row) => row.join('  ').trimEnd());
}
