import { stripVTControlCharacters, styleText } from 'node:util';

const PLAIN_TABLE_EVERY_MS = 10_000;

/**
 * Prints scrolling lines above a table. On a terminal the table is redrawn in place, and into a
 * pipe it is printed now and then, and whenever it gets more rows.
 */
export class Screen {
  #table: string[] = [];
  #drawnRows = 0;
  #printedAt = 0;
  #printedRows = 0;

  say(text = ''): void {
    this.#draw(`${text}\n`);
  }

  event(source: string, text: string): void {
    const [first, ...rest] = text.split('\n');
    const lines = [
      styleText('cyan', source.padEnd(9)) + first,
      ...rest.map((l) => ' '.repeat(9) + l),
    ];
    this.say(lines.join('\n'));
  }

  showTable(lines: string[]): void {
    if (lines.length === 0) return;
    if (process.stdout.isTTY) {
      this.#table = ['', ...lines];
      this.#draw('');
    } else if (
      lines.length > this.#printedRows ||
      Date.now() - this.#printedAt >= PLAIN_TABLE_EVERY_MS
    ) {
      this.#printedRows = lines.length;
      this.#printedAt = Date.now();
      this.say(['', ...lines, ''].join('\n'));
    }
  }

  #draw(above: string): void {
    const erase = this.#drawnRows > 0 ? `\r\x1b[${this.#drawnRows}A\x1b[J` : '';
    process.stdout.write(erase + above + this.#table.map((line) => `${line}\n`).join(''));
    const rowsOf = (line: string): number =>
      Math.ceil(stripVTControlCharacters(line).length / (process.stdout.columns || 80)) || 1;
    this.#drawnRows = this.#table.reduce((rows, line) => rows + rowsOf(line), 0);
  }
}
