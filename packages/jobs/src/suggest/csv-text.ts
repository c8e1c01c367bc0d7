/**
 * A CSV cell has no type, so with no rule its digits are read as a number. That is wrong in a column
 * of ids or of text. `check` will read such a column as strings, so the sample must show it so too.
 */
import { recordView } from '@kafka-gatekeeper/rules';
import type { SourceRecord } from '../source/source.ts';
import { Digits, isMap, parseValue, type Value } from './cells.ts';
import { FieldName } from './names.ts';
import { chooseType } from './types.ts';

type Row = Record<string, Value>;

function jsonOf(value: Value): string {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(jsonOf).join()}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, inner]) => `${jsonOf(key)}:${jsonOf(inner)}`);
  return `{${entries.join()}}`;
}

export function withTextColumns(records: readonly SourceRecord[]): SourceRecord[] {
  const rows = records.map(({ view }) => parseValue(view.bytes.toString()) as Row | undefined);
  for (const key of new Set(rows.flatMap((row) => Object.keys(row ?? {})))) {
    const name = new FieldName([key]);
    const all = rows.map((row, record) => ({ record, value: row?.[key] ?? null }));
    const cells = all.filter(({ value }) => value !== null);
    const type = chooseType(cells, name)?.spelling.type ?? 'string';
    const isNumberedId = name.isIdentifier && (type === 'int' || type === 'double');
    if (type !== 'string' && !isNumberedId) continue;
    for (const { record, value } of cells) {
      if (typeof value !== 'string') rows[record]![key] = jsonOf(value);
    }
  }
  return records.map(({ place, view }, index) => {
    const row = rows[index];
    return { place, view: row ? recordView({ value: jsonOf(row) }) : view };
  });
}
