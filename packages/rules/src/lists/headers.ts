/** Notices a header that the rule has not declared, which would otherwise become an entry. */
import { parse } from 'node:path';
import type { Entries } from './reference-lists.ts';

const SAMPLE_SIZE = 200;
/** A title and a header may take this many rows, so the entries after them are the typical ones. */
const MAX_HEADING_ROWS = 3;
const HEADER_ENDING = /(^|[ _.-])(id|code|name|number|value)s?$/i;
const CAMEL_CASE_HEADER_ENDING = /[a-z](Id|ID|Code|Name|Number)$/;

/** Gives the same text for `Currencies`, `currency` and `CURRENCY`. */
function stem(name: string): string {
  const letters = name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  return letters.replace(/(ies|es|s|y|e)$/, '');
}

const hasSpace = (text: string): boolean => text.includes(' ');
const endsLikeHeader = (text: string): boolean =>
  HEADER_ENDING.test(text) || CAMEL_CASE_HEADER_ENDING.test(text);
const isWord = (text: string): boolean => /^\P{N}*$/u.test(text) && /\p{Ll}/u.test(text);

/** Whether the first entry names the list, or has a trait of headers that the others lack. */
export function looksLikeHeader(entries: Entries, fileName: string): boolean {
  const [first = '', ...others] = entries.values().take(SAMPLE_SIZE);
  if (others.length === 0) return false;
  const { name, ext } = parse(fileName);
  if (stem(first) === stem(name)) return true;
  if (others.length < 2) return false;

  const typical = others.length > MAX_HEADING_ROWS ? others.slice(MAX_HEADING_ROWS - 1) : others;
  // Most CSV files have a header, so there a lone word above codes or numbers counts as one too.
  const isTable = /^\.[ct]sv$/i.test(ext);
  const traits = isTable ? [hasSpace, endsLikeHeader, isWord] : [hasSpace, endsLikeHeader];
  return traits.some((has) => has(first) && !typical.some(has));
}
