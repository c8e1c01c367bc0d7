/** Producers with the Java client's defaults on the wire: idempotent, acks=all, five in flight. */
import {
  buildBatch,
  decodeResponse,
  encodeRequest,
  Produce,
  RecordBatch,
  replacePayload,
  type Compression,
} from '@kafka-gatekeeper/wire';
import { Connection } from './connection.ts';
import type { Target } from './connection.ts';
import type { Dataset, Row } from './datasets.ts';

export const PARTITIONS = 4;
export const INVALID_RECORD = 87;

const VERSION = 11;
const PRODUCER_ID_AT = 43;
const SEQUENCE_AT = 53;

/** What a load has sent or fetched. `bytes` counts the record values, before compression. */
export interface LoadTotals {
  records: number;
  bytes: number;
  violations: number;
}

/** Traffic for one topic. `run` lasts about as long as it is asked to. */
export interface Load {
  readonly topic: string;
  run(target: Target, seconds: number): Promise<LoadTotals>;
}

export interface ProduceOptions {
  /** The size of a batch before compression. A batch holds at least one record. */
  batchBytes?: number;
  compression?: Compression;
  connections?: number;
  inFlight?: number;
  /** A refused batch leaves a gap in the sequence, so a load under Reject cannot be idempotent. */
  idempotent?: boolean;
  /** Whether a batch with a violation must be refused. */
  rejected?: boolean;
}

export function produceRequest(name: string, index: number, records: Buffer): Buffer {
  const body = {
    acks: -1,
    timeoutMs: 60_000,
    topicData: [{ name, partitionData: [{ index, records }] }],
  };
  return encodeRequest(Produce, { version: VERSION, correlationId: 0, clientId: 'bench' }, body);
}

export function produceError(response: Buffer): number {
  return decodeResponse(Produce, VERSION, response).responses[0]!.partitionResponses[0]!.errorCode;
}

function packBatches(
  { rows }: Dataset,
  batchBytes: number,
  compression?: Compression,
): (LoadTotals & { batch: RecordBatch })[] {
  const batches = [];
  // The last batch wraps round to the first rows, so that all are full.
  for (let next = 0; next < rows.length;) {
    const taken: Row[] = [];
    const work = { records: 0, bytes: 0, violations: 0 };
    do {
      const row = rows[next++ % rows.length]!;
      taken.push(row);
      work.records++;
      work.bytes += row.value.length;
      work.violations += row.violations;
    } while (work.bytes + rows[next % rows.length]!.value.length <= batchBytes);
    batches.push({ ...work, batch: new RecordBatch(buildBatch(taken, { compression })) });
  }
  return batches;
}

let nextProducerId = 1_000_000n;

function numbered(batch: RecordBatch, producerId: bigint, sequence: number): Buffer {
  batch.bytes.writeBigInt64BE(producerId, PRODUCER_ID_AT);
  batch.bytes.writeInt16BE(0, PRODUCER_ID_AT + 8);
  batch.bytes.writeInt32BE(sequence, SEQUENCE_AT);
  return replacePayload(batch, batch.payload);
}

export function produceLoad(topic: string, dataset: Dataset, options: ProduceOptions = {}): Load {
  const {
    batchBytes = 16_384,
    connections = PARTITIONS,
    inFlight = 5,
    idempotent = true,
  } = options;
  const batches = packBatches(dataset, batchBytes, options.compression);

  async function produce(
    connection: Connection,
    number: number,
    until: number,
    done: LoadTotals,
  ): Promise<void> {
    const producerId = nextProducerId++;
    let next = number * 7;
    let sequence = 0;
    const keepSending = async (): Promise<void> => {
      do {
        const { batch, records, bytes, violations } = batches[next++ % batches.length]!;
        const sent = idempotent ? numbered(batch, producerId, sequence) : batch.bytes;
        sequence += records;
        const code = produceError(
          await connection.request(produceRequest(topic, number % PARTITIONS, sent)),
        );
        const expected = options.rejected && violations > 0 ? INVALID_RECORD : 0;
        if (code !== expected)
          throw new Error(`a batch for ${topic} got code ${code}, not ${expected}`);
        done.records += records;
        done.bytes += bytes;
        done.violations += violations;
      } while (performance.now() < until);
    };
    await Promise.all(Array.from({ length: inFlight }, keepSending));
  }

  return {
    topic,
    async run(target, seconds) {
      using opened = new DisposableStack();
      const all: Connection[] = [];
      while (all.length < connections) all.push(opened.use(await Connection.open(target)));
      const done = { records: 0, bytes: 0, violations: 0 };
      const until = performance.now() + seconds * 1000;
      await Promise.all(all.map((connection, number) => produce(connection, number, until, done)));
      return done;
    },
  };
}
