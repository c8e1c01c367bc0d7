/** The counts since the last summary. Names are bounded by their size as JSON; totals are exact. */
import { QUALITY_OTHER, type QualitySample, type QualitySummary } from '@kafka-gatekeeper/crds';
import type { Violation } from '@kafka-gatekeeper/rules';
import type { ProduceOutcome } from '../extension.ts';
import { ownerLabel } from '../metrics/record-counts.ts';
import type { Finding } from '../produce/finding.ts';
import { sampleOf } from './sample.ts';

/** Past the first, new owners count as `_other`. Past the second, new topics and checks do too. */
const OWNER_BYTES = 400_000;
const NAME_BYTES = 500_000;
const SAMPLE_BYTES = 300_000;
const SAMPLES_PER_CHECK = 5;
const BYTES_FOR_NUMBERS = 64;

type Check = QualitySummary['counts'][number]['checks'][number];

interface Cell {
  valid: number;
  invalid: number;
  readonly checks: Map<string, Check>;
}

export class Tally {
  readonly #topics = new Map<string, Map<string, Cell>>();
  readonly #uninspected = new Map<string, number>();
  readonly #samples: QualitySample[] = [];
  #nameBytes = 0;
  #sampleBytes = 0;

  get empty(): boolean {
    return this.#nameBytes === 0;
  }

  add(finding: Finding, outcome: ProduceOutcome, clientId: string | null): void {
    const topic = this.#topicLabel(finding.topic);
    if (finding.uninspected) this.#uninspected.set(topic, (this.#uninspected.get(topic) ?? 0) + 1);
    for (const [owner, count] of finding.valid) this.#cell(topic, owner).valid += count;
    for (const bad of finding.bad) {
      this.#cell(topic, bad.verdict.owner).invalid++;
      let rarest = Infinity;
      for (const violation of bad.verdict.violations) {
        rarest = Math.min(rarest, ++this.#check(topic, violation).count);
      }
      // Repeats get only a third of the room, so that a flood does not hide a rare failure.
      const room = rarest === 1 ? SAMPLE_BYTES : SAMPLE_BYTES / 3;
      if (rarest > SAMPLES_PER_CHECK || this.#sampleBytes >= room) continue;
      const text = JSON.stringify(sampleOf(finding, bad, outcome, clientId));
      this.#sampleBytes += Buffer.byteLength(text);
      // Parsed anew, since a slice would keep all of a long name in memory.
      this.#samples.push(JSON.parse(text) as QualitySample);
    }
  }

  contents(): Pick<QualitySummary, 'counts' | 'uninspected' | 'samples'> {
    const counts = [...this.#topics].flatMap(([topic, owners]) =>
      [...owners].map(([owner, { valid, invalid, checks }]) => {
        return { topic, owner, valid, invalid, checks: [...checks.values()] };
      }),
    );
    const uninspected = [...this.#uninspected].map(([topic, batches]) => ({ topic, batches }));
    return { counts, uninspected, samples: this.#samples };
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

  #cell(topic: string, name: string): Cell {
    const owners = this.#topics.get(topic)!;
    const known = owners.get(name) ?? owners.get(ownerLabel(name));
    if (known) return known;
    if (this.#nameBytes >= OWNER_BYTES && name !== QUALITY_OTHER) {
      return this.#cell(topic, QUALITY_OTHER);
    }
    const cell = { valid: 0, invalid: 0, checks: new Map() };
    const owner = Buffer.from(ownerLabel(name)).toString();
    owners.set(owner, cell);
    this.#charge(topic, owner);
    return cell;
  }

  #check(topic: string, violation: Violation): Check {
    const { rule, check, reason, owner } = violation;
    const { checks } = this.#cell(topic, owner);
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
    this.#nameBytes += Buffer.byteLength(JSON.stringify(names)) + BYTES_FOR_NUMBERS;
  }
}
