/** Turns the text of a list into its entries. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { MAX_LIST_ENTRIES, type ListSource } from '@kafka-gatekeeper/crds';
import { decode } from '../load/read-files.ts';
import { RuleError } from '../problem.ts';
import { arrayCells } from './arrays.ts';
import { looksLikeHeader } from './headers.ts';
import { ListError, type Entries } from './reference-lists.ts';
import { tableCells } from './tables.ts';

/** A value in a list's text, with its line where the parser tells it. */
export interface Cell {
  readonly text: string;
  readonly line?: number;
}

export interface ListFormat extends Pick<ListSource, 'column' | 'columnNumber'> {
  /** The file's name or the ConfigMap's key. Its extension tells the format. */
  readonly name: string;
}

/** Other work runs after this many cells, so that a long list does not stall a proxy. */
const SLICE_CELLS = 2000;
/** Finds the lines that are neither blank nor comments. */
const CONTENT_LINE = /^ *[^\s#].*/gm;
const JSON_OR_YAML_START = /^ *(\[|- |---|\{ *("|$))/;
/** How a spreadsheet writes a long number of which it has dropped digits, such as 1.23457E+11. */
const ROUNDED_NUMBER = /^\d[.,]\d+E\+\d\d$/;
const TOTAL = /^(grand )?totals?:?$/i;

function isArray(text: string, { name }: ListFormat): boolean {
  if (/\.(json|ya?ml)$/i.test(name)) return true;
  if (/\.[ct]sv$/i.test(name)) return false;
  const [first, second] = text.matchAll(CONTENT_LINE);
  // An array under a YAML key must be refused as that, and not be read as lines.
  return JSON_OR_YAML_START.test(first?.[0] ?? '') || /^ *- /.test(second?.[0] ?? '');
}

function entryIn({ text, line }: Cell): string {
  const entry = text.trim();
  if (entry.includes('\n')) throw new ListError('an entry spans several lines', line);
  if (ROUNDED_NUMBER.test(entry)) {
    const advice = 'Format its column as text, and save the list again';
    throw new ListError(`a spreadsheet has rounded this number. ${advice}`, line);
  }
  return entry;
}

async function entriesIn(original: string, format: ListFormat): Promise<Entries> {
  const text = original.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  if (/^\s*```/.test(text)) throw new ListError('starts with a Markdown fence. Remove both fences');
  const asArray = isArray(text, format);
  const entries = new Set<string>();
  let first: Cell | undefined;
  let last: Cell | undefined;
  let cellCount = 0;
  for await (const cell of asArray ? arrayCells(text, format) : tableCells(text, format)) {
    if (++cellCount % SLICE_CELLS === 0) await yieldToEventLoop();
    const entry = entryIn(cell);
    if (entry === '') continue;
    first ??= cell;
    last = cell;
    entries.add(entry);
    if (entries.size > MAX_LIST_ENTRIES) {
      throw new ListError(`has more than ${MAX_LIST_ENTRIES.toLocaleString('en')} entries`);
    }
  }
  if (!first || !last) throw new ListError('has no entries, so no value would be in it');
  if (asArray) return entries;

  const hasColumns = format.column !== undefined || format.columnNumber !== undefined;
  if (!hasColumns && looksLikeHeader(entries, format.name)) {
    const advice = 'Set column to the header, or set columnNumber to 1 if this line is an entry';
    throw new ListError(`this looks like a header or a title. ${advice}`, first.line);
  }
  if (!hasColumns && entries.size === 1 && first.text.includes(' ')) {
    const advice = 'Put each entry on its own line, or set columnNumber to 1 if this is one entry';
    throw new ListError(`the only entry has spaces in it. ${advice}`, first.line);
  }
  if (hasColumns && TOTAL.test(last.text)) {
    const advice = 'Remove it, or move it up if it is an entry';
    throw new ListError(`this looks like a row of totals. ${advice}`, last.line);
  }
  return entries;
}

/** Throws a ListError if the text has no entries, or could be read in more than one way. */
export async function parseList(text: string, format: ListFormat): Promise<Entries> {
  try {
    return await entriesIn(text, format);
  } catch (error) {
    if (error instanceof ListError) throw error;
    // One team's list that crashes a parser must not stop the other teams' rules from loading.
    throw new ListError(`cannot be parsed: ${(error as Error).name}`);
  }
}

/** As `parseList`, for UTF-8, or UTF-16 with a byte order mark. */
export async function parseListBytes(bytes: Buffer, format: ListFormat): Promise<Entries> {
  try {
    return await parseList(decode(bytes, format.name), format);
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    const { message, line } = error.problems[0]!;
    throw new ListError(message, line);
  }
}
