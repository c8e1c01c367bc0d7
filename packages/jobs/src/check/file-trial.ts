/** Adds a file's records to a trial. A person made the file, so it may need reading, or a hint. */
import { isUtf8 } from 'node:buffer';
import { UnclearJson } from '@kafka-gatekeeper/rules';
import type { PastedJson, RecordVerdict, RuleSet } from '@kafka-gatekeeper/rules';
import { findFraming } from '@kafka-gatekeeper/serde';
import {
  describePlace,
  GIVE_BYTES,
  hintForInput,
  hintForJsonForm,
  type FileSource,
  type SourceRecord,
} from '../source/index.ts';
import { printable } from '../text.ts';
import type { Trial, Tried } from '../trial/index.ts';
import { waitForSchemas } from '../wait-for-schemas.ts';

const LINE_FEED = 0x0a;

export interface CheckedRules {
  readonly topic: string;
  readonly rules: RuleSet;
  readonly inForce: RuleSet | undefined;
}

function valueOf({ view }: SourceRecord): Buffer {
  return view.bytes.subarray(view.valueStart, view.valueStart + view.valueLength);
}

function withValue({ place, view }: SourceRecord, value: Buffer): SourceRecord {
  const bytes = Buffer.concat([view.bytes.subarray(0, view.valueStart), value]);
  return { place, view: { ...view, bytes, valueLength: value.length } };
}

function isMalformed({ violations }: RecordVerdict): boolean {
  return violations.some(({ reason }) => reason === 'malformed');
}

function asReadable(record: SourceRecord, pasted: PastedJson | undefined): SourceRecord {
  if (pasted === undefined || !isUtf8(valueOf(record))) return record;
  try {
    return withValue(record, Buffer.from(pasted.readable(valueOf(record).toString())));
  } catch (error) {
    if (!(error instanceof UnclearJson)) throw error;
    const message = `${describePlace(record.place)} cannot be checked: ${error.message}`;
    throw new Error(message, { cause: error });
  }
}

export async function fileAdder(
  trial: Trial,
  { topic, rules, inForce }: CheckedRules,
  { format }: FileSource,
  hasRegistry: boolean,
): Promise<(record: SourceRecord) => Promise<Tried>> {
  const validator = rules.forTopic(topic)!;
  const isJson = format === 'json';
  const pasted = isJson ? await rules.pastedJson(topic) : undefined;
  const pastedInForce = isJson ? await inForce?.pastedJson(topic) : undefined;
  if (pasted) console.error(`note: the lines are read by ${printable(pasted.schemaName)}`);
  let mayHintAtForm = isJson && pasted === undefined;

  /** kcat ends each record with a line feed. But that byte can also be the end of an Avro record. */
  async function withoutDelimiter(record: SourceRecord): Promise<SourceRecord> {
    if (valueOf(record).at(-1) !== LINE_FEED) return record;
    await waitForSchemas(validator, record.view);
    const shorter = withValue(record, valueOf(record).subarray(0, -1));
    const fails = ({ view }: SourceRecord): boolean => isMalformed(validator.validate(view));
    return fails(record) && !fails(shorter) ? shorter : record;
  }

  function inspectFirst(record: SourceRecord, verdict: RecordVerdict): void {
    // Read as a line of JSON, such a record would pass without its schema being asked for.
    const isFramed = findFraming({ ...record.view, headers: () => [] }, 'value') !== undefined;
    if (isFramed && isJson && hasRegistry) throw new Error(GIVE_BYTES);
    const hint = isMalformed(verdict) ? hintForInput(valueOf(record), format) : undefined;
    if (hint) console.error(`note: ${hint}`);
  }

  function hintAtForm(record: SourceRecord, verdict: RecordVerdict): void {
    const hint = hintForJsonForm(valueOf(record).toString(), verdict, hasRegistry);
    if (hint === undefined) return;
    console.error(`note: ${hint}`);
    mayHintAtForm = false;
  }

  return async (given) => {
    const record = format === 'raw' ? await withoutDelimiter(given) : given;
    const readable = asReadable(record, pasted);
    const tried = await trial.add(readable, asReadable(record, pastedInForce));
    if (trial.records === 1) inspectFirst(readable, tried.verdict);
    if (mayHintAtForm && tried.outcome !== 'Pass') hintAtForm(readable, tried.verdict);
    return tried;
  };
}
