/** Reads a list that is a JSON or YAML array, of entries or of objects that hold them. */
import { isSeq, LineCounter, parseDocument } from 'yaml';
import type { Cell, ListFormat } from './parse-list.ts';
import { ListError } from './reference-lists.ts';

/** The YAML parser is slow and cannot pause, so it gets a long list in pieces. */
const YAML_PIECE_ITEMS = 1000;
const MAX_YAML_PIECE_CHARACTERS = 256 * 1024;
const NOT_AN_ARRAY = 'must be an array, such as ["USD", "EUR"]';

function cellOf(item: unknown, { column }: ListFormat, position: number, line?: number): Cell {
  const refuse = (fault: string): never => {
    throw new ListError(`item ${position} ${fault}`, line);
  };
  let value = item;
  if (item?.constructor === Object) {
    if (column === undefined) return refuse('is an object. Set column to the key of its entry');
    if (!Object.hasOwn(item, column)) return refuse(`has no key "${column}"`);
    value = (item as Record<string, unknown>)[column];
  }
  if (typeof value === 'string') return { text: value, line };
  if (value === null) return { text: '', line };
  if (Number.isSafeInteger(value)) return { text: (value as number).toString(), line };
  return refuse(typeof value === 'object' ? 'is not a single value' : 'must be in quotes');
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message is not passed on, because it can quote the text.
    const position = /at position (\d+)/.exec((error as Error).message)?.[1];
    const line = position ? text.slice(0, Number(position)).split('\n').length : undefined;
    throw new ListError(
      'is not valid JSON. Look for a cut-off end, a stray comma or a comment',
      line,
    );
  }
}

function* jsonCells(text: string, format: ListFormat): Generator<Cell> {
  const items = parseJson(text);
  if (!Array.isArray(items)) throw new ListError(NOT_AN_ARRAY);
  for (const [index, item] of items.entries()) yield cellOf(item, format, index + 1);
}

/** Cuts the text before some of the lines that start an item of the outermost array. */
function* yamlPieces(text: string): Generator<string> {
  const indent = /^( *)- /m.exec(text)?.[1] ?? '';
  const parts = text.split(new RegExp(`^(?=${indent}- )`, 'm'));
  for (let at = 0; at < parts.length; at += YAML_PIECE_ITEMS) {
    yield parts.slice(at, at + YAML_PIECE_ITEMS).join('');
  }
}

function* yamlCells(text: string, format: ListFormat): Generator<Cell> {
  let linesBefore = 0;
  let position = 0;
  for (const piece of yamlPieces(text)) {
    if (piece.length > MAX_YAML_PIECE_CHARACTERS) {
      throw new ListError('is too large to read as YAML. Save it as JSON, or one entry a line');
    }
    const lineCounter = new LineCounter();
    const lineAt = (offset: number): number => linesBefore + lineCounter.linePos(offset).line;
    // The failsafe schema reads every value as text, so 007 and NO stay as they were written.
    const document = parseDocument(piece, { schema: 'failsafe', lineCounter, logLevel: 'error' });
    const [fault] = document.errors;
    if (fault) throw new ListError('is not valid YAML, or is cut off', lineAt(fault.pos[0]));
    if (document.contents === null) return;
    if (!isSeq(document.contents)) throw new ListError(NOT_AN_ARRAY);
    for (const item of document.contents.items) {
      yield cellOf(item.toJSON(), format, ++position, lineAt(item.range[0]));
    }
    linesBefore += lineCounter.lineStarts.length - 1;
  }
}

export function arrayCells(text: string, format: ListFormat): Iterable<Cell> {
  if (text.trim() === '') return [];
  if (format.columnNumber !== undefined) {
    throw new ListError('is an array, so columnNumber does not apply to it');
  }
  const isJson = /\.json$/i.test(format.name) || /^\s*\[\s*(\{\s*)?"/.test(text);
  return isJson ? jsonCells(text, format) : yamlCells(text, format);
}
