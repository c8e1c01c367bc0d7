import { actionsOf, strictest } from '@kafka-gatekeeper/crds';
import {
  FieldTree,
  Malformed,
  ROOT_SLOT,
  type PartDecoder,
  type PartSchema,
  type RecordView,
  type SchemaQuery,
  type Unchecked,
} from '@kafka-gatekeeper/serde';
import type { SkipCounts, RecordVerdict, UncheckedRules, Violation } from '../verdict.ts';
import { pathsInValue } from './bind-inputs.ts';
import type { CompiledRule } from './compile-rule.ts';
import { createDecoder, prepareFor, type Decoding, type Prepare } from './decoders.ts';
import { fieldsIn } from './record-inputs.ts';
import { RuleChecker, type RecordValue } from './rule-checker.ts';
import { invalidVerdict, toViolations } from './violations.ts';

/** What a rule that ignores the value sees of it, so that it is neither scanned nor its schema fetched. */
const IGNORED = new Malformed('the value was not decoded');

function withUnchecked(
  earlier: UncheckedRules | undefined,
  { name, source }: CompiledRule,
  { cause }: Unchecked,
): UncheckedRules {
  const action = strictest([earlier?.action ?? 'Observe', ...actionsOf(source.spec)]);
  return { cause: earlier?.cause ?? cause, rules: [...(earlier?.rules ?? []), name], action };
}

/**
 * The reference validator: it handles every record, and the fast path must agree with it. It
 * decodes a record, and applies a list of rules. Topics with the same rules share one.
 */
export class Validator {
  readonly checkers: readonly RuleChecker[];
  /** One for each rule that gives the value a schema, and one that all other rules share. */
  readonly valueDecoders: readonly PartDecoder[];
  readonly keyDecoders: readonly PartDecoder[];
  /** Undefined if no record can need a schema from a registry. */
  readonly prepare: Prepare | undefined;
  /** For each rule, the position of its decoder in `valueDecoders`, or -1 if it ignores the value. */
  readonly #decoderIndexes: readonly number[];
  readonly #ownerSourcesDiffer: boolean;
  /** The rules' default owners, if the rules do not all have the same one. */
  readonly #differingDefaults: ReadonlySet<string> | undefined;

  constructor(rules: readonly CompiledRule[], decoding: Decoding = {}) {
    const acceptsList = rules.some(({ valueType }) => valueType === 'list');
    const tree = new FieldTree(rules.flatMap(pathsInValue), acceptsList);
    const reading = rules.filter(({ valueType }) => valueType !== undefined);
    const schemas: (PartSchema | undefined)[] = [...new Set(reading.map((it) => it.valueSchema))];
    this.checkers = rules.map((rule) => new RuleChecker(rule, tree, decoding));
    this.valueDecoders = schemas.map((schema) => createDecoder('value', tree, schema, decoding));
    this.keyDecoders = this.checkers.flatMap(({ keyDecoder }) => keyDecoder ?? []);
    this.prepare = prepareFor([...this.valueDecoders, ...this.keyDecoders], decoding);
    this.#decoderIndexes = rules.map(({ valueType, valueSchema }) =>
      valueType === undefined ? -1 : schemas.indexOf(valueSchema),
    );
    this.#ownerSourcesDiffer = new Set(rules.map(({ owner }) => owner.signature)).size > 1;
    const defaults = new Set(rules.map(({ owner }) => owner.default));
    this.#differingDefaults = defaults.size > 1 ? defaults : undefined;
  }

  /**
   * Given a record's owner under one rule, says whether another rule may give a different owner.
   * Rules that find the owner in the same way can differ only where they fall back on a default, or
   * decode the value in different ways.
   */
  ownersMayDiffer(owner: string): boolean {
    if (this.#ownerSourcesDiffer || this.valueDecoders.length > 1) return true;
    return this.#differingDefaults?.has(owner) === true;
  }

  /** The record's value as each rule sees it, in the order of `checkers`. */
  decode(record: RecordView): RecordValue[] {
    const values = this.valueDecoders.map((decoder) => decoder.decode(record));
    const ignored = record.valueLength < 0 ? undefined : IGNORED;
    return this.#decoderIndexes.map((index) => (index < 0 ? ignored : values[index]));
  }

  /** As in `TopicValidator`. */
  schemaQueries(record: RecordView): SchemaQuery[] {
    const decoders = [...this.valueDecoders, ...this.keyDecoders];
    return decoders.flatMap((decoder) => decoder.queryFor(record) ?? []);
  }

  /** As in `TopicValidator`. */
  readable(record: RecordView): string | undefined {
    for (const decoder of this.valueDecoders) {
      const fields = fieldsIn(decoder.decode(record));
      if (fields) return fields.text(ROOT_SLOT);
    }
    return undefined;
  }

  validate(record: RecordView, topic: string, skipped?: SkipCounts): RecordVerdict {
    const values = this.decode(record);
    const violations: Violation[] = [];
    const applying: { rule: string; owner: () => string }[] = [];
    let leftOut: string[] | undefined;
    let unchecked: UncheckedRules | undefined;
    for (const [index, checker] of this.checkers.entries()) {
      const { rule } = checker;
      const visit = checker.visit(values[index], record, topic);
      const lacking = checker.findUnchecked(visit);
      if (lacking) unchecked = withUnchecked(unchecked, rule, lacking);
      const failed = lacking ? undefined : checker.judge(visit, skipped);
      if (failed === undefined) (leftOut ??= []).push(rule.name);
      else applying.push({ rule: rule.name, owner: () => checker.owner(visit) });
      if (failed?.length) violations.push(...toViolations(failed, checker, checker.owner(visit)));
    }
    if (applying.length === 0) {
      const first = this.checkers[0]!;
      const owner = first.owner(first.visit(values[0], record, topic));
      return { owner, leftOut, unchecked, violations, action: 'Observe' };
    }

    const owner = violations[0]?.owner ?? applying[0]!.owner();
    // Where some rules could not read the record, the counts need to know which others did.
    const listsRules = unchecked !== undefined || this.ownersMayDiffer(owner);
    const ruleOwners = listsRules
      ? applying.map((each) => ({ rule: each.rule, owner: each.owner() }))
      : undefined;
    if (violations.length > 0) return invalidVerdict(violations, ruleOwners, leftOut, unchecked);
    return { owner, ruleOwners, leftOut, unchecked, violations, action: 'Observe' };
  }
}
