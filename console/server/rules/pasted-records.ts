/** Turns what was pasted into the playground into records. */
import { UnclearJson, type PastedJson, type SampleRecord } from '@kafka-gatekeeper/rules';
import {
  likelyEncoding,
  parseBytes,
  parseTextOrBytes,
  type ByteEncoding,
} from '@kafka-gatekeeper/serde';
import { MAX_RECORDS, type Trial } from './schemas.ts';

/** Something wrong with one field of the form. */
export class Refusal extends Error {
  readonly field: keyof Trial;

  constructor(field: keyof Trial, message: string) {
    super(message);
    this.field = field;
  }
}

export interface PastedRecord extends SampleRecord {
  readonly line: number;
}

interface Line {
  readonly line: number;
  readonly value: string;
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Splits pasted text into records: one if it is a single JSON value, and otherwise one a line. */
function linesIn(pasted: string): Line[] {
  const text = pasted.replace(/^\uFEFF/, '');
  const lines = text
    .split(/\r?\n/)
    .map((value, index) => ({ line: index + 1, value }))
    .filter(({ value }) => value.trim() !== '');
  return isJson(text) ? [{ line: lines[0]!.line, value: text }] : lines;
}

function bytesOfLine({ line, value }: Line, encoding: ByteEncoding): Buffer {
  const bytes = parseBytes(value, encoding);
  if (bytes) return bytes;
  throw new Refusal('records', `line ${line} is not ${encoding}. Put one record on each line`);
}

function bytesOfField(field: 'key' | 'headers', text: string): Buffer {
  const bytes = parseTextOrBytes(text);
  if (bytes) return bytes;
  const [encoding] = text.split(':');
  throw new Refusal(field, `what follows ${encoding}: is not ${encoding}`);
}

export function asReadable(record: PastedRecord, pasted: PastedJson): PastedRecord {
  try {
    return { ...record, value: pasted.readable(String(record.value)) };
  } catch (error) {
    if (!(error instanceof UnclearJson)) throw error;
    throw new Refusal('records', `line ${record.line} cannot be checked: ${error.message}`);
  }
}

/** Says so if records that were given as JSON seem to be bytes. */
export function encodingHint({ records, input = 'json' }: Trial): string | undefined {
  const [first] = linesIn(records);
  const encoding = input === 'json' && first && likelyEncoding(first.value);
  return encoding ? `The records look like ${encoding}. If so, choose that above them.` : undefined;
}

export function recordsIn({ records, input = 'json', key, headers = {} }: Trial): PastedRecord[] {
  const lines = linesIn(records);
  if (lines.length > MAX_RECORDS) {
    throw new Refusal(
      'records',
      `the playground takes ${MAX_RECORDS} records, and these are ${lines.length}. For more, use kafka-gatekeeper check`,
    );
  }
  const timestamp = Date.now();
  if (input === 'json') return lines.map((line) => ({ ...line, key, headers, timestamp }));

  const headerBytes = Object.entries(headers).map(
    ([name, text]) => [name, bytesOfField('headers', text)] as const,
  );
  const shared = {
    key: key === undefined ? undefined : bytesOfField('key', key),
    headers: Object.fromEntries(headerBytes),
    timestamp,
  };
  return lines.map((each) => ({ ...shared, line: each.line, value: bytesOfLine(each, input) }));
}
