/** Makes up the traffic of a billing topic. It knows nothing of the monitors. */

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const FAULTS = ['stopped', 'halved', 'sent twice', 'cost x1000'] as const;
export type Fault = (typeof FAULTS)[number];

export interface Sent {
  readonly owner: string;
  readonly timestamp: number;
  readonly id: string;
  readonly cost: string;
}

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = Math.imul(seed, 0x85ebca6b) ^ 0x5bd1e995;
  }

  /** Uniform in (0, 1), by SplitMix32. */
  next(): number {
    let bits = (this.#state = (this.#state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (((bits ^ (bits >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  }

  between(least: number, most: number): number {
    return least + (most - least) * this.next();
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  /** A factor whose median is 1. */
  lognormal(sigma: number): number {
    return Math.exp(sigma * this.normal());
  }

  poisson(mean: number): number {
    let count = 0;
    for (let time = -Math.log(this.next()); time < mean; time -= Math.log(this.next())) count++;
    return count;
  }
}

/** A stream sends record by record, an exporter once an hour, and a batcher whenever it likes. */
const HABITS = ['stream', 'stream', 'stream', 'exporter', 'batcher'] as const;

export class Source {
  readonly owner: string;
  readonly habit: (typeof HABITS)[number];
  fault: Fault | undefined;
  /** The records that the fault has dropped, repeated or changed. */
  affected = 0;
  readonly #random: Random;
  readonly #start: number;
  readonly #shape;
  #today = 1;
  #thisHour = 1;
  #burstUntil = 0;
  #sent = 0;

  constructor(
    index: number,
    seed: number,
    start: number,
    [least, most]: readonly [number, number],
  ) {
    const random = new Random(seed * 100_003 + index);
    this.owner = `team-${index}`;
    this.habit = HABITS[index % HABITS.length]!;
    this.#random = random;
    this.#start = start;
    this.#shape = {
      perHour: Math.exp(random.between(Math.log(least), Math.log(most))),
      zoneMs: Math.round(random.between(-8, 10)) * HOUR,
      dailySwing: random.between(0.1, 0.8),
      weekend: random.between(0.25, 1),
      weeklyGrowth: random.between(0.98, 1.05),
      batchSize: random.between(5, 100),
      exportMinute: Math.floor(random.between(2, 58)),
      medianCost: random.lognormal(3),
      costSigma: random.between(0.3, 2),
      clockErrorMs: random.next() < 0.1 ? random.normal() * DAY : 0,
    };
  }

  /** The records an hour that the rhythm and the growth give at a time. */
  rateAt(time: number): number {
    const { perHour, zoneMs, dailySwing, weekend, weeklyGrowth } = this.#shape;
    const local = time + zoneMs;
    const daily = 1 + dailySwing * Math.cos((2 * Math.PI * ((local % DAY) - 14 * HOUR)) / DAY);
    const weekly = [0, 6].includes(new Date(local).getUTCDay()) ? weekend : 1;
    return perHour * daily * weekly * weeklyGrowth ** ((time - this.#start) / (7 * DAY));
  }

  /** Whether its team could promise a record every 90 minutes. */
  get isRegular(): boolean {
    const { perHour, dailySwing, weekend } = this.#shape;
    return this.habit !== 'batcher' && perHour * (1 - dailySwing) * weekend >= 20;
  }

  /** What it sends in the minute that begins at `time`. */
  minute(time: number): Sent[] {
    const random = this.#random;
    const { clockErrorMs, medianCost, costSigma } = this.#shape;
    const records: Sent[] = [];
    for (let left = this.#count(time); left > 0; left--) {
      const sign = random.next() < 0.02 ? -1 : 1;
      const cost = random.next() < 0.1 ? 0 : sign * medianCost * random.lognormal(costSigma);
      if (this.fault) this.affected++;
      if (this.fault === 'stopped' || (this.fault === 'halved' && this.affected % 2 === 0))
        continue;
      records.push({
        owner: this.owner,
        timestamp: Math.round(time + random.next() * MINUTE + clockErrorMs),
        id: `${this.owner}/${this.#sent++}`,
        cost: (this.fault === 'cost x1000' ? cost * 1000 : cost).toFixed(8),
      });
    }
    if (this.fault !== 'sent twice' || records.length === 0) return records;
    this.fault = undefined;
    return [...records, ...records];
  }

  #count(time: number): number {
    const random = this.#random;
    const { zoneMs, exportMinute, batchSize } = this.#shape;
    if ((time + zoneMs) % DAY === 0) this.#today = random.lognormal(0.04);
    if (time % HOUR === 0) this.#thisHour = random.lognormal(0.04);
    if (random.next() < MINUTE / DAY) this.#burstUntil = time + random.between(1, 8) * MINUTE;
    const rate = this.rateAt(time) * this.#today * this.#thisHour;
    if (this.habit === 'stream')
      return random.poisson((rate / 60) * (time < this.#burstUntil ? 3 : 1));
    if (this.habit === 'exporter')
      return time % HOUR === exportMinute * MINUTE ? random.poisson(rate) : 0;
    return Math.round(random.poisson(rate / 60 / batchSize) * batchSize * random.lognormal(0.3));
  }
}
