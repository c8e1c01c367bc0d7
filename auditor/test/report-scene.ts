/** A partition in memory, and the history that the auditor's own code keeps of it. */
import {
  bucketOf,
  decodeDay,
  encodeDay,
  identityOf,
  type DayRecord,
  type ReplayEntry,
} from '@kafka-gatekeeper/stored';
import { Attribute, buildBatch, Fetch } from '@kafka-gatekeeper/wire';
import type { ReportFilter } from '../../packages/ledger/src/view/report.ts';
import type { GroupView } from '../../packages/ledger/src/view/schemas.ts';
import { RecordCounter } from '../src/days/record-counter.ts';
import { rollUpDay } from '../src/days/roll-up.ts';
import { makeReport } from '../src/report/make-report.ts';
import { partitionView } from './views.ts';

export type Kind = 'good' | 'quarantined' | 'copy' | 'aborted' | 'marker';

const HEADERS: Partial<Record<Kind, { key: string; value: Buffer }[]>> = {
  quarantined: [
    { key: 'kafka-gatekeeper-violations', value: Buffer.from('{"action":"Quarantine"}') },
  ],
  copy: [{ key: 'kafka-gatekeeper-replay', value: Buffer.from('id') }],
};

export class MemoryStore {
  readonly values = new Map<string, Buffer>();

  days(bucket: number) {
    const keys = [...this.values.keys()].filter((key) => key.endsWith(`/${bucket}`));
    return keys.map((key) => key.slice(0, 10)).sort();
  }

  has(day: string, bucket: number) {
    return this.values.has(`${day}/${bucket}`);
  }

  async read(day: string, bucket: number) {
    return (await this.readWhole(day, bucket))?.partitions;
  }

  async readWhole(day: string, bucket: number) {
    const value = this.values.get(`${day}/${bucket}`);
    const decoded = value && (await decodeDay(value));
    return decoded && 'partitions' in decoded ? decoded : undefined;
  }

  async write(day: string, bucket: number, record: DayRecord) {
    this.values.set(`${day}/${bucket}`, await encodeDay(record));
  }
}

export class Scene {
  readonly store = new MemoryStore();
  readonly log: { kind: Kind; day: string }[] = [];
  readonly bucket = bucketOf('billing', 0);
  journal: ReplayEntry[] | Error = [];
  logStart = 0;
  topicId = 'first';
  readonly #kafka = {
    atLeader: (_topic: string, _partition: number, ask: (node: number) => unknown) => ask(1),
    request: async (api: unknown, { topics }: any) => {
      const { fetchOffset, timestamp } = topics[0].partitions[0];
      if (api === Fetch) return this.#fetch(Number(fetchOffset));
      const offset = this.log.findIndex(({ day }) => Date.parse(day) >= Number(timestamp));
      const partitions = [{ partitionIndex: 0, errorCode: 0, offset: BigInt(offset) }];
      return { topics: [{ name: 'billing', partitions }] };
    },
  };

  write(day: string, kind: Kind, count = 1) {
    for (let index = 0; index < count; index++) this.log.push({ kind, day });
  }

  /** Brings every stored day up to date, and `today`. */
  async update(today: string, groups: GroupView[], bytes = Infinity) {
    const log = { begin: this.logStart, end: this.log.length };
    const view = partitionView(groups, { log, topicId: this.topicId });
    const views = new Map([[identityOf(view), view]]);
    const counter = new RecordCounter({
      kafka: this.#kafka as never,
      withheldIn: async () => () => true,
      tallies: new Map(),
      bytes,
      onRead() {},
    });
    let previous: DayRecord['partitions'] = [];
    for (const day of new Set([...this.store.days(this.bucket), today])) {
      const isToday = day === today;
      const ends = new Map(isToday ? [[identityOf(view), this.log.length]] : []);
      const stored = (await this.store.read(day, this.bucket)) ?? [];
      const entries = rollUpDay({ day, isToday, previous, stored, views, ends });
      previous = [];
      for (const entry of entries)
        previous.push(await counter.count(day, entry, views.get(identityOf(entry))));
      await this.store.write(day, this.bucket, { partitions: previous });
    }
    if (counter.failures.size > 0) throw new Error([...counter.failures.values()].join());
  }

  report(today: string, filter: ReportFilter) {
    const entries = this.journal;
    async function* journal() {
      if (entries instanceof Error) throw entries;
      yield* entries;
    }
    const now = Date.parse(`${today}T12:00Z`);
    return makeReport({ store: this.store, now, findings: [], journal, problems: [] }, filter);
  }

  /** A few offsets, each in a batch and a transaction of its own. */
  #fetch(from: number) {
    if (from < this.logStart) throw new Error(`offset ${from} has expired`);
    const abortedTransactions: object[] = [];
    const batches = this.log.slice(from, from + 7).map(({ kind }, index) => {
      const baseOffset = from + index;
      const producerId = BigInt(baseOffset);
      if (kind === 'aborted') abortedTransactions.push({ producerId, firstOffset: producerId });
      const attributes = Attribute.transactional | (kind === 'marker' ? Attribute.control : 0);
      const record = { value: Buffer.from('{}'), headers: HEADERS[kind] };
      return buildBatch([record], { baseOffset, producerId, attributes });
    });
    const records = Buffer.concat(batches);
    const answer = { partitionIndex: 0, errorCode: 0, records, abortedTransactions };
    return { responses: [{ partitions: [{ ...answer, highWatermark: this.log.length }] }] };
  }
}
