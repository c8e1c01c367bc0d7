/** Runs the monitors over a healthy month, and then over three hours with faults. */
import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { MemoryBudget, TopicMonitors, type RecordValues } from '@kafka-gatekeeper/monitors';
import type { SeriesView } from '@kafka-gatekeeper/monitors/view';
import { DAY, FAULTS, HOUR, MINUTE, Random, Source, type Fault, type Sent } from './traffic.ts';

const PARTITIONS = 3;
const FAULT_HOURS = 3;

export interface Plan {
  readonly seed: number;
  readonly owners: number;
  /** The mean records an hour of the smallest and the largest owner. */
  readonly perHour: readonly [number, number];
  readonly days: number;
}

export interface Planted {
  readonly fault: Fault;
  readonly habit: Source['habit'];
  /** The records an hour that the owner would have sent. */
  readonly perHour: number;
  /** The monitors that failed for the owner. */
  readonly caughtBy: string[];
}

export interface Outcome {
  readonly records: number;
  readonly series: number;
  /** Series that were judged at the month's end, and not `waiting`. */
  readonly judged: number;
  /** Each time that a series began to fail in the healthy month. */
  readonly falseAlarms: SeriesView[];
  readonly planted: Planted[];
  /** Alarms, while the faults lasted, for owners that had none. */
  readonly bystanders: SeriesView[];
}

function specFor(sources: readonly Source[]): ReturnType<typeof gatekeeperRuleSpec.parse> {
  const owners = sources.filter(({ isRegular }) => isRegular).map(({ owner }) => owner);
  const alive = { name: 'alive', per: 'owner', freshness: { within: '90m', owners } };
  return gatekeeperRuleSpec.parse({
    topics: ['costs'],
    owner: { key: 'team' },
    fields: [
      { name: 'id', type: 'string' },
      { name: 'cost', type: 'double' },
    ],
    monitors: [
      ...(owners.length > 0 ? [alive] : []),
      { name: 'volume', per: 'owner', volume: { window: '1h', change: 0.5 } },
      { name: 'spend', per: 'owner', sum: { field: 'cost', window: '1h', change: 0.5 } },
      { name: 'usual', per: 'owner', outlier: { field: 'cost', factor: 100 } },
      { name: 'once', unique: { fields: ['id'], window: '1h' } },
    ],
  });
}

class Simulation {
  readonly sources: Source[];
  readonly #monitors: TopicMonitors;
  readonly #ends = Array.from({ length: PARTITIONS }, () => 0);
  #failing = new Set<string>();
  now: number;
  records = 0;

  constructor({ seed, owners, perHour }: Plan) {
    // Each seed starts at another hour of the week.
    const start = Date.UTC(2026, 4, 4) + Math.floor(new Random(seed).between(0, 168)) * HOUR;
    this.now = start;
    this.sources = Array.from({ length: owners }, (_, at) => new Source(at, seed, start, perHour));
    this.#monitors = new TopicMonitors({
      topic: 'costs',
      rules: [{ name: 'costs', spec: specFor(this.sources) }],
      budget: new MemoryBudget(256 << 20),
      secret: String(seed),
      from: { time: start, offsets: this.#ends },
    });
  }

  view(): SeriesView[] {
    return this.#monitors.view(this.now);
  }

  /** Returns the series that began to fail. A failure lasts a quarter of an hour or more. */
  run(ms: number): SeriesView[] {
    const alarms: SeriesView[] = [];
    const idOf = ({ monitor, owner }: SeriesView): string => `${monitor} ${owner}`;
    for (const end = this.now + ms; this.now < end;) {
      this.#minute(this.sources.flatMap((source) => source.minute(this.now)));
      if (this.now % (15 * MINUTE) !== 0) continue;
      const failing = this.view().filter(({ state }) => state === 'failing');
      alarms.push(...failing.filter((series) => !this.#failing.has(idOf(series))));
      this.#failing = new Set(failing.map(idOf));
    }
    return alarms;
  }

  #minute(sent: readonly Sent[]): void {
    const monitors = this.#monitors;
    const feed = monitors.feeds[0]!;
    const begins = [...this.#ends];
    const log = this.#ends.map((_, partition) =>
      sent.filter((_, at) => at % PARTITIONS === partition),
    );
    const valuesOf = (record: Sent): RecordValues => ({
      owner: record.owner,
      values: feed.fields.map((field) => record[field as 'id' | 'cost']),
    });
    this.now += MINUTE;
    this.records += sent.length;
    for (const [partition, records] of log.entries()) this.#ends[partition]! += records.length;
    monitors.mark({ time: this.now, offsets: this.#ends });
    for (const [partition, records] of log.entries()) {
      for (const [at, record] of records.entries())
        feed.add(partition, begins[partition]! + at, record.timestamp, valuesOf(record));
      monitors.readTo(partition, this.#ends[partition]!);
    }
    // A batch is sent again at once, so a pair from further back is a chance match of hashes.
    for (const candidate of monitors.candidates()) {
      const [first, second] = [candidate.first, candidate.second].map(({ partition, offset }) => {
        const record = log[partition]![offset - begins[partition]!];
        if (!record) throw new Error('two keys from different minutes have the same hash');
        return valuesOf(record);
      });
      candidate.resolve(first, second);
    }
  }
}

export function simulateMonth(plan: Plan): Outcome {
  const simulation = new Simulation(plan);
  const falseAlarms = simulation.run(plan.days * DAY);
  const { records } = simulation;
  const series = simulation.view();

  // Two owners in three get a fault.
  const faulty = simulation.sources
    .filter((_, index) => index % 3 !== 2)
    .map((source, index) => ({ source, fault: FAULTS[index % FAULTS.length]! }));
  for (const { source, fault } of faulty) source.fault = fault;
  const middle = simulation.now + (FAULT_HOURS * HOUR) / 2;
  const alarms = simulation.run(FAULT_HOURS * HOUR);

  const planted = faulty
    .filter(({ source }) => source.affected > 0)
    .map(({ source, fault }) => {
      const own = alarms.filter(({ owner }) => owner === source.owner);
      const caughtBy = [...new Set(own.map(({ monitor }) => monitor))];
      return { fault, habit: source.habit, perHour: source.rateAt(middle), caughtBy };
    });
  return {
    records,
    series: series.length,
    judged: series.filter(({ state }) => state !== 'waiting').length,
    falseAlarms,
    planted,
    bystanders: alarms.filter(({ owner }) => !faulty.some(({ source }) => source.owner === owner)),
  };
}
