/** Tries one condition on records, for a search. It is compiled as the `when` of a rule of its own. */
import { gatekeeperRule, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { FieldTree, findFraming, Malformed, Unchecked } from '@kafka-gatekeeper/serde';
import type { PartDecoder, RecordView } from '@kafka-gatekeeper/serde';
import { isInValue } from '../cel/path.ts';
import { RuleError } from '../problem.ts';
import { compileRule, type CompiledRule } from './compile-rule.ts';
import { createDecoder, prepareFor, type Decoding, type Prepare } from './decoders.ts';
import { FilterDoubts } from './filter-doubts.ts';
import { whyNoAnswer } from './judge-check.ts';
import { fieldsIn } from './record-inputs.ts';
import { Validator } from './validator.ts';

export interface RecordFilter {
  /** As in `TopicValidator`. It also fetches what `decoders` need. */
  readonly prepare: Prepare | undefined;
  /** They read a whole key and a whole value, in the formats that the condition reads them in. */
  readonly decoders: Record<'key' | 'value', PartDecoder>;
  /** It never throws. `undecoded` means that the record may match, for all that is known. */
  test(record: RecordView): boolean | { failed: string } | { undecoded: string };
  /** Sentences on the fields that no tested record had, or had with the type that they are compared with. */
  doubts(): string[];
}

type Spec = GatekeeperRule['spec'];

const BARE_RULE = gatekeeperRule.parse({
  apiVersion: gatekeeperRule.shape.apiVersion.value,
  kind: 'GatekeeperRule',
  metadata: { name: 'search' },
  spec: { topics: ['*'], checks: [{ name: 'any', rule: 'true' }] },
});

/**
 * A search is often for a record whose fields are mistyped, and a declared field hides such a value.
 * So a rule's declarations are used only if the condition does not compile without them.
 */
function compileFilter(when: string, rules: readonly GatekeeperRule[]): CompiledRule {
  const specs = rules.map(({ spec }) => spec);
  const schema = specs.find((spec) => spec.schema && !spec.schema.ignore)?.schema;
  const key = specs.find((spec) => spec.key)?.key ?? {};
  const compile = (declared?: Partial<Spec>): ReturnType<typeof compileRule> =>
    compileRule({ ...BARE_RULE, spec: { ...BARE_RULE.spec, schema, key, when, ...declared } });

  const bare = compile();
  if (bare.problems.length === 0) return bare.rule;
  for (const { root, fields } of specs) {
    const typesOnly = fields.map((field) => ({ ...field, rule: undefined }));
    const { rule } = compile({ root, fields: typesOnly });
    if (rule.when) return rule;
  }
  throw new RuleError(
    bare.problems.map((each) => ({ ...each, file: 'the expression', field: '' })),
  );
}

/** Throws a RuleError if the condition is not valid. `rules` are those of the topic. */
export function createRecordFilter(
  condition: string,
  topic: string,
  rules: readonly GatekeeperRule[],
  decoding: Decoding,
): RecordFilter {
  const rule = compileFilter(condition, rules);
  const when = rule.when!;
  const validator = new Validator([rule], decoding);
  const checker = validator.checkers[0]!;
  const decoders = {
    key: createDecoder('key', new FieldTree([], true), rule.keySchema, decoding),
    value: createDecoder('value', new FieldTree([], true), rule.valueSchema, decoding),
  };
  const inputs = when.inputs.map((number) => rule.inputs[number]!);
  const readsKeyText = inputs.some((input) => 'kafka' in input && input.kafka === 'key');
  const readsKeyFields = inputs.some((input) => 'path' in input && !isInValue(input.path));

  const doubts = new FilterDoubts(rule);
  let sample: RecordView | undefined;

  /** A key that names no schema is its own text. Any other has no text unless it decodes. */
  function needsDecodedKey(record: RecordView): boolean {
    if (readsKeyFields) return true;
    if (!readsKeyText || record.keyLength < 0) return false;
    return rule.keySchema !== undefined || findFraming(record, 'key') !== undefined;
  }

  function test(record: RecordView): ReturnType<RecordFilter['test']> {
    const value = when.readsValue ? validator.decode(record)[0] : undefined;
    const visit = checker.visit(value, record, topic);
    const { context } = visit.inputs;
    const lacking = [visit.value, needsDecodedKey(record) && context.key].find(hasNoFields);
    if (lacking) return { undecoded: lacking.cause };
    checker.openBudget(visit);
    const result = when.evaluate(visit.inputs);
    doubts.observe(visit.inputs);
    if (!sample || sample.valueLength < 0) sample = record;
    if (typeof result === 'boolean') return result;
    return { failed: whyNoAnswer(result) };
  }

  function wholeValueOf(record: RecordView): unknown {
    if (!when.readsValue || record.valueLength < 0) return undefined;
    try {
      return fieldsIn(decoders.value.decode(record))?.readWhole();
    } catch {
      // It repeats a key, or is too large to build. Only a hint is lost.
      return undefined;
    }
  }

  return {
    prepare: prepareFor(Object.values(decoders), decoding),
    decoders,
    test,
    doubts: () => (sample ? doubts.describe(wholeValueOf(sample)) : []),
  };
}

function hasNoFields(part: unknown): part is Malformed | Unchecked {
  return (part instanceof Malformed || part instanceof Unchecked) && !fieldsIn(part);
}
