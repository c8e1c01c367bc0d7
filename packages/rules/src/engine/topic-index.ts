import { actionsOf, defaultOwnerOf, strictest, writtenOwners } from '@kafka-gatekeeper/crds';
import { LRUCache } from 'lru-cache';
import { exemptionsOf } from '../exemptions.ts';
import { withFastPath } from '../fast/fast-validator.ts';
import type { TopicValidator } from '../verdict.ts';
import type { CompiledRule } from './compile-rule.ts';
import type { Decoding } from './decoders.ts';
import { Validator } from './validator.ts';

/** Clients choose topic names, so the cache of topics needs a bound. */
const CACHED_TOPICS = 10_000;
const MAX_TOPIC_LENGTH = 249;

/** A validator that topics with the same rules share, and the inputs from which it was built. */
interface SharedValidator {
  readonly rules: readonly CompiledRule[];
  readonly decoding: Decoding;
  readonly reference: Validator;
  readonly validator: Pick<Validator, 'validate'>;
}

/**
 * The validator that was last built with each rule. An entry lives as long as its rule, so a reload
 * keeps the code generated for unchanged rules.
 */
const lastValidator = new WeakMap<CompiledRule, SharedValidator>();

function validatorFor(rules: readonly CompiledRule[], decoding: Decoding): SharedValidator {
  for (const rule of rules) {
    const known = lastValidator.get(rule);
    if (known?.rules.length !== rules.length || known.decoding !== decoding) continue;
    if (known.rules.every((each, index) => each === rules[index])) return known;
  }
  const reference = new Validator(rules, decoding);
  const validator = withFastPath(reference);
  const shared = { rules, decoding, reference, validator };
  for (const rule of rules) lastValidator.set(rule, shared);
  return shared;
}

/** Each rule has one set, which its topics share, because a rule may map thousands of owners. */
const listedOwners = new WeakMap<CompiledRule, ReadonlySet<string>>();

function ownersListedBy(rule: CompiledRule): ReadonlySet<string> {
  if (!listedOwners.has(rule)) {
    const { spec } = rule.source;
    const exempt = exemptionsOf(spec).map(({ owner }) => owner);
    const mapped = spec.owner?.map ? writtenOwners(spec).values() : [];
    listedOwners.set(rule, new Set([...mapped, ...exempt]));
  }
  return listedOwners.get(rule)!;
}

/**
 * Finds the rules of a topic. The time depends on the name's length, not on the number of rules.
 */
export class TopicIndex {
  readonly #rules: readonly CompiledRule[];
  readonly #decoding: Decoding;
  /**
   * For each topic pattern, such as `orders` or `orders.*`, the positions of its rules in `#rules`.
   */
  readonly #byPattern = new Map<string, number[]>();
  /** False for a topic with no rule. Unlike `max`, `maxSize` allocates nothing in advance. */
  readonly #cache = new LRUCache<string, TopicValidator | false>({
    maxSize: CACHED_TOPICS,
    sizeCalculation: () => 1,
  });

  constructor(rules: readonly CompiledRule[], decoding: Decoding) {
    this.#decoding = decoding;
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
      const prefixPattern = `${topic.slice(0, length)}*`;
      for (const position of this.#byPattern.get(prefixPattern) ?? []) positions.add(position);
    }
    return [...positions].sort((a, b) => a - b).map((position) => this.#rules[position]!);
  }

  forTopic(topic: string): TopicValidator | undefined {
    let validator = this.#cache.get(topic);
    if (validator === undefined) {
      validator = this.#create(topic);
      if (topic.length <= MAX_TOPIC_LENGTH) this.#cache.set(topic, validator);
    }
    return validator || undefined;
  }

  #create(topic: string): TopicValidator | false {
    const compiled = this.rulesFor(topic);
    if (compiled.length === 0) return false;
    const { validator, reference } = validatorFor(compiled, this.#decoding);
    const rules = compiled.map(({ source }) => source);
    return {
      rules,
      strictestAction: strictest(rules.flatMap(({ spec }) => actionsOf(spec))),
      namedOwners: new Set(rules.map(({ spec }) => defaultOwnerOf(spec))),
      listedOwners: compiled.map(ownersListedBy).filter(({ size }) => size > 0),
      thresholdRules: compiled.filter(({ source }) => source.spec.alert).map(({ name }) => name),
      costly: reference.prepare !== undefined || compiled.some(({ costly }) => costly),
      prepare: reference.prepare,
      schemaQueries: (record) => reference.schemaQueries(record),
      readable: (record) => reference.readable(record),
      validate: (record, skipped) => validator.validate(record, topic, skipped),
    };
  }
}
