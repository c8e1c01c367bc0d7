import { descendants } from '../cel/expr.ts';
import { tune } from '../tuned/tuned-validator.ts';
import type { TopicValidator } from '../verdict.ts';
import type { CompiledRule } from './compile-rule.ts';
import { UNKNOWN_OWNER } from './rule-judge.ts';
import { strictest, Validator } from './validator.ts';

/** Clients choose topic names, so what is remembered about them needs a bound. */
const CACHED_TOPICS = 10_000;
const MAX_TOPIC_LENGTH = 249;

interface SharedValidator {
  readonly rules: readonly CompiledRule[];
  readonly validator: Pick<Validator, 'validate'>;
}

/** Lives as long as its rule does, so a reload keeps the work done for unchanged rules. */
const lastValidator = new WeakMap<CompiledRule, SharedValidator>();

function validatorFor(rules: readonly CompiledRule[]): SharedValidator['validator'] {
  for (const rule of rules) {
    const known = lastValidator.get(rule);
    if (known?.rules.length !== rules.length) continue;
    if (known.rules.every((each, index) => each === rules[index])) return known.validator;
  }
  const validator = tune(new Validator(rules));
  for (const rule of rules) lastValidator.set(rule, { rules, validator });
  return validator;
}

function hasLoop({ checks }: CompiledRule): boolean {
  return checks.some(
    ({ condition }) =>
      condition && descendants(condition.expr).some(({ kind }) => kind === 'macro'),
  );
}

/** Finds the rules of a topic in time that depends on the topic's name, not on how many there are. */
export class TopicIndex {
  readonly #rules: readonly CompiledRule[];
  /** Positions in the rules, by exact name or by prefix with its `*`. */
  readonly #byPattern = new Map<string, number[]>();
  readonly #cache = new Map<string, TopicValidator | null>();

  constructor(rules: readonly CompiledRule[]) {
    this.#rules = rules;
    for (const [position, { source }] of rules.entries()) {
      for (const pattern of source.spec.topics) {
        if (!this.#byPattern.has(pattern)) this.#byPattern.set(pattern, []);
        this.#byPattern.get(pattern)!.push(position);
      }
    }
  }

  rulesFor(topic: string): CompiledRule[] {
    const positions = new Set(this.#byPattern.get(topic));
    for (let length = Math.min(topic.length, MAX_TOPIC_LENGTH); length >= 0; length--) {
      for (const found of this.#byPattern.get(`${topic.slice(0, length)}*`) ?? [])
        positions.add(found);
    }
    return [...positions].sort((a, b) => a - b).map((position) => this.#rules[position]!);
  }

  forTopic(topic: string): TopicValidator | undefined {
    let validator = this.#cache.get(topic);
    if (validator === undefined) {
      validator = this.#create(topic);
      if (this.#cache.size >= CACHED_TOPICS) this.#cache.clear();
      if (topic.length <= MAX_TOPIC_LENGTH) this.#cache.set(topic, validator);
    }
    return validator ?? undefined;
  }

  #create(topic: string): TopicValidator | null {
    const compiled = this.rulesFor(topic);
    if (compiled.length === 0) return null;
    const validator = validatorFor(compiled);
    const rules = compiled.map(({ source }) => source);
    return {
      rules,
      strictestAction: strictest(rules.map(({ spec }) => spec.action)),
      namedOwners: new Set(rules.map(({ spec }) => spec.owner?.default ?? UNKNOWN_OWNER)),
      costly: compiled.some(hasLoop),
      validate: (record, skipped) => validator.validate(record, topic, skipped),
    };
  }
}
