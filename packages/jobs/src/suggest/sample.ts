/** Draws an even sample from a source of any length, in bounded memory and time. */
import type { RecordView } from '@kafka-gatekeeper/serde';
import type { Source, SourceRecord } from '../source/source.ts';

export const MAX_SAMPLE_RECORDS = 10_000;
const MAX_SAMPLE_BYTES = 16 << 20;
export const MAX_READ_SECONDS = 60;
/** The share of a full sample that is kept, to make room for later records. */
const THINNING = 0.9;

export interface Sample {
  /** In the order of the source. Tombstones are only counted. */
  readonly records: SourceRecord[];
  readonly read: number;
  readonly tombstones: number;
  /** Whether time ran out before the source's end. */
  readonly isCutShort: boolean;
}

/** A number from 0 to 1 that looks random. It is fixed, so that one file always gives one rule. */
function lotOf(position: number): number {
  let bits = Math.imul(position ^ (position >>> 16), 0x45d9f3b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x45d9f3b);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** A header may name the value's schema. The key is not needed. */
function copyOfValue(view: RecordView): RecordView {
  const { valueStart, valueLength, valueType, timestamp } = view;
  const bytes = Buffer.from(view.bytes.subarray(valueStart, valueStart + valueLength));
  const headers = view
    .headers()
    .filter(({ key }) => /schema|apicurio/i.test(key))
    .map(({ key, value }) => ({ key, value: value && Buffer.from(value) }));
  const spans = { keyStart: 0, keyLength: -1, valueStart: 0, valueLength };
  return { bytes, ...spans, valueType, timestamp, headers: () => headers };
}

export async function drawSample(source: Source, signal?: AbortSignal): Promise<Sample> {
  const timeout = AbortSignal.timeout(MAX_READ_SECONDS * 1000);
  const stop = AbortSignal.any(signal ? [signal, timeout] : [timeout]);
  let records: (SourceRecord & { lot: number })[] = [];
  let bytes = 0;
  let chance = 1;
  let read = 0;
  let tombstones = 0;

  const isOverfull = (): boolean =>
    records.length > MAX_SAMPLE_RECORDS || (bytes > MAX_SAMPLE_BYTES && records.length > 1);

  function thin(): void {
    chance *= THINNING;
    records = records.filter(({ lot }) => lot < chance);
    bytes = records.reduce((sum, { view }) => sum + view.valueLength, 0);
  }

  function consider({ place, view }: SourceRecord): void {
    const lot = lotOf(read++);
    if (view.valueLength < 0) tombstones++;
    if (view.valueLength < 0 || lot >= chance) return;
    records.push({ place, view: copyOfValue(view), lot });
    bytes += view.valueLength;
    while (isOverfull()) thin();
  }

  try {
    for await (const some of source.read(stop)) {
      stop.throwIfAborted();
      for (const record of some) consider(record);
    }
  } catch (error) {
    if (!timeout.aborted || read === 0) throw error;
  }
  return { records, read, tombstones, isCutShort: timeout.aborted };
}
