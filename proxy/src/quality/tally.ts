/** The counts since the last summary. Names are bounded by their size as JSON; totals are exact. */
import { QUALITY_OTHER, type QualitySample, type QualitySummary } from '@kafka-gatekeeper/stored';
import type { CheckName, Violation } from '@kafka-gatekeeper/rules';
import type { ProduceOutcome } from '../extension.ts';
import { ownerLabel } from '../metrics/record-counts.ts';
import { skipsOf, type BatchResult } from '../produce/batch-result.ts';
import { sampleOf } from './sample.ts';

/** Past the first, new owners count as `_other`. Past the second, new topics and checks do too. */
const OWNER_BYTES = 400_000;
const NAME_BYTES = 500_000;
const SKIP_BYTES = 50_000;
const SAMPLE_BYTES = 300_000;
const SAMPLES_PER_CHECK = 5;
const BYTES_FOR_NUMBERS = 64;

type Check = QualitySummary['counts'][number]['checks'][number];

type Skips = NonNullable<QualitySummary['skipped']>[number];

interface Cell {
  readonly topic: string;
  readonly owner: string;
  valid: number;
  invalid: number;
  readonly checks: Map<string, Check>;
}

const bytesFor = (...names: string[]): number =>
  Buffer.byteLength(JSON.stringify(names)) + BYTES_FOR_NUMBERS;

export class Tally {
  readonly #topics = new Map<string, Map<string, Cell>>();
  readonly #uninspected = new Map<string, number>();
  /** The owners that have only valid records, and so may give way to one with a violation. */
  readonly #clean = new Set<Cell>();
  readonly #skipped = new Map<string, Skips>();
  readonly #samples: QualitySample[] = [];
  #nameBytes = 0;
  #skipBytes = 0;
  #sampleBytes = 0;

  get empty(): boolean {
    return this.#nameBytes === 0;
  }

  add(batch: BatchResult, outcome: ProduceOutcome, clientId: string | null): void {
    const topic = this.#topicLabel(batch.topic);
    if (batch.uninspected) this.#uninspected.set(topic, (this.#uninspected.get(topic) ?? 0) + 1);
    for (const bad of batch.bad) {
      this.#violator(topic, bad.verdict.owner).invalid++;
      let rarest = Infinity;
      for (const violation of bad.verdict.violations) {
        rarest = Math.min(rarest, ++this.#check(topic, violation).count);
      }
      // Repeats get only a third of the room, so that a flood does not hide a rare failure.
      const room = rarest === 1 ? SAMPLE_BYTES : SAMPLE_BYTES / 3;
      if (rarest > SAMPLES_PER_CHECK || this.#sampleBytes >= room) continue;
      const text = JSON.stringify(sampleOf(batch, bad, outcome, clientId));
      this.#sampleBytes += Buffer.byteLength(text);
      // Parsed anew, since a slice would keep all of a long name in memory.
      this.#samples.push(JSON.parse(text) as QualitySample);
    }
    for (const [owner, count] of batch.valid) this.#cell(topic, owner).valid += count;
    for (const [name, count] of skipsOf(batch)) this.#skips(topic, name).count += count;
  }

  contents(): Pick<QualitySummary, 'counts' | 'uninspected' | 'skipped' | 'samples'> {
    const counts = [...this.#topics].flatMap(([topic, owners]) =>
      [...owners].map(([owner, { valid, invalid, checks }]) => {
        return { topic, owner, valid, invalid, checks: [...checks.values()] };
      }),
    );
    const uninspected = [...this.#uninspected].map(([topic, batches]) => ({ topic, batches }));
    return { counts, uninspected, skipped: [...this.#skipped.values()], samples: this.#samples };
  }

  #topicLabel(name: string): string {
    if (this.#topics.has(name)) return name;
    // With acks=0 no broker vouches for the name.
    const fits = this.#nameBytes < NAME_BYTES && /^[\w.-]{1,249}$/.test(name);
    if (!fits && name !== QUALITY_OTHER) return this.#topicLabel(QUALITY_OTHER);
    this.#topics.set(name, new Map());
    this.#charge(name);
    return name;
  }

  #find(topic: string, name: string): Cell | undefined {
    const owners = this.#topics.get(topic)!;
    return owners.get(name) ?? owners.get(ownerLabel(name));
  }

  #cell(topic: string, name: string): Cell {
    const known = this.#find(topic, name);
    if (known) return known;
    if (this.#nameBytes >= OWNER_BYTES && name !== QUALITY_OTHER) {
      return this.#cell(topic, QUALITY_OTHER);
    }
    const owner = Buffer.from(ownerLabel(name)).toString();
    const cell = { topic, owner, valid: 0, invalid: 0, checks: new Map() };
    this.#topics.get(topic)!.set(owner, cell);
    if (owner !== QUALITY_OTHER) this.#clean.add(cell);
    this.#charge(topic, owner);
    return cell;
  }

  /** Where there is no room, clean owners are counted as `_other` to make some. */
  #violator(topic: string, name: string): Cell {
    if (!this.#find(topic, name)) {
      for (const clean of this.#clean) {
        if (this.#nameBytes < OWNER_BYTES) break;
        this.#clean.delete(clean);
        this.#topics.get(clean.topic)!.delete(clean.owner);
        this.#nameBytes -= bytesFor(clean.topic, clean.owner);
        this.#cell(clean.topic, QUALITY_OTHER).valid += clean.valid;
      }
    }
    const cell = this.#cell(topic, name);
    this.#clean.delete(cell);
    return cell;
  }

  #skips(topic: string, { rule, check }: CheckName): Skips {
    const key = `${topic}\0${rule}\0${check}`;
    const known = this.#skipped.get(key);
    if (known) return known;
    const isRest = [topic, rule, check].every((name) => name === QUALITY_OTHER);
    if (this.#skipBytes >= SKIP_BYTES && !isRest) {
      return this.#skips(QUALITY_OTHER, { rule: QUALITY_OTHER, check: QUALITY_OTHER });
    }
    const skips = { topic, rule, check, count: 0 };
    this.#skipped.set(key, skips);
    this.#skipBytes += bytesFor(topic, rule, check);
    return skips;
  }

  #check(topic: string, violation: Violation): Check {
    const { rule, check, reason, owner } = violation;
    const { checks } = this.#violator(topic, owner);
    const key = `${reason}\0${rule}\0${check}`;
    const known = checks.get(key);
    if (known) return known;
    if (this.#nameBytes < NAME_BYTES) {
      this.#charge(rule, check, reason);
      return checks.set(key, { rule, check, reason, count: 0 }).get(key)!;
    }
    const rest = this.#cell(this.#topicLabel(QUALITY_OTHER), QUALITY_OTHER).checks;
    const other = { rule: QUALITY_OTHER, check: QUALITY_OTHER, reason, count: 0 };
    return rest.get(reason) ?? rest.set(reason, other).get(reason)!;
  }

  #charge(...names: string[]): void {
    this.#nameBytes += bytesFor(...names);
  }
}
