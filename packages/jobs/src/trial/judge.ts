/** One set of rules, applied to the records of one topic as the proxy would apply it. */
import type {
  ExplainedViolation,
  Explainer,
  RecordVerdict,
  RecordView,
  RuleSet,
  SampleRecord,
  SkipCounts,
  TopicValidator,
} from '@kafka-gatekeeper/rules';
import { describePlace, type SourceRecord } from '../source/source.ts';
import { waitForSchemas } from '../wait-for-schemas.ts';
import type { BadRecord } from './failure-tally.ts';
import type { Outcome } from './trial-report.ts';

export interface Judged extends BadRecord {
  /** The next record may overwrite it. */
  readonly verdict: RecordVerdict;
  readonly outcome: Outcome;
}

function sampleOf(view: RecordView): SampleRecord {
  const part = (start: number, length: number): Buffer | null =>
    length < 0 ? null : view.bytes.subarray(start, start + length);
  const headers = view
    .headers()
    .flatMap(({ key, value }) => (value ? [[key, value] as const] : []));
  return {
    key: part(view.keyStart, view.keyLength),
    value: part(view.valueStart, view.valueLength),
    headers: Object.fromEntries(headers),
    timestamp: view.timestamp,
    valueType: view.valueType,
  };
}

export class Judge {
  readonly #validator: TopicValidator;
  readonly #explainer: Explainer;
  readonly #skipped: SkipCounts = new Map();

  /** Some rule must match the topic. */
  constructor(rules: RuleSet, topic: string) {
    this.#validator = rules.forTopic(topic)!;
    this.#explainer = rules.explainer(topic)!;
  }

  /** Throws if the record's schema cannot be had, because no verdict would then be true. */
  async judge({ place, view }: SourceRecord, skipped?: SkipCounts): Promise<Judged> {
    let verdict = this.#validate(view);
    if (verdict.unchecked) {
      await waitForSchemas(this.#validator, view);
      verdict = this.#validate(view);
    }
    if (verdict.unchecked)
      throw new Error(`${describePlace(place)} cannot be checked: ${verdict.unchecked.cause}`);
    for (const name of this.#skipped.keys())
      skipped?.set(name, (skipped.get(name) ?? 0) + this.#skipped.get(name)!);

    const { violations } = verdict;
    let explained: readonly ExplainedViolation[] | undefined;
    return {
      place,
      verdict,
      violations,
      outcome: violations.length === 0 ? 'Pass' : verdict.action,
      explain: () => (explained ??= this.#explainer(sampleOf(view)).violations),
    };
  }

  /** A record may be validated twice, so its skipped checks are first counted apart. */
  #validate(view: RecordView): RecordVerdict {
    if (this.#skipped.size > 0) this.#skipped.clear();
    return this.#validator.validate(view, this.#skipped);
  }
}
