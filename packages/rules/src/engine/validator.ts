import {
  FieldTree,
  Malformed,
  type Decoder,
  type DecoderFactory,
  type RecordView,
} from '@kafka-gatekeeper/serde';
import type { SkipCounts, RecordVerdict, Violation } from '../verdict.ts';
import { pathsInValue } from './bind-inputs.ts';
import type { CompiledRule } from './compile-rule.ts';
import { RuleChecker, type RecordValue } from './rule-checker.ts';
import { invalidVerdict, toViolations } from './violations.ts';

/** For rules that all ignore the value, so that it is neither scanned nor its schema fetched. */
const NO_DECODER: Decoder = { decode: () => new Malformed('the value was not decoded') };

/**
 * The reference validator: it handles every record, and the fast path must agree with it. It
 * decodes a record once, and applies a list of rules. Topics with the same rules share one.
 */
export class Validator {
  readonly decoder: Decoder;
  readonly checkers: readonly RuleChecker[];
  readonly #ownerSourcesDiffer: boolean;
  /** The rules' default owners, if the rules do not all have the same one. */
  readonly #differingDefaults: ReadonlySet<string> | undefined;

  constructor(rules: readonly CompiledRule[], createDecoder: DecoderFactory) {
    const valueTypes = new Set(rules.flatMap(({ valueType }) => valueType ?? []));
    const paths = rules.flatMap(pathsInValue);
    const tree = new FieldTree(paths, valueTypes.has('list'));
    this.decoder = valueTypes.size === 0 ? NO_DECODER : createDecoder(tree);
    this.checkers = rules.map((rule) => new RuleChecker(rule, tree));
    this.#ownerSourcesDiffer = new Set(rules.map(({ owner }) => owner.signature)).size > 1;
    const defaults = new Set(rules.map(({ owner }) => owner.default));
    this.#differingDefaults = defaults.size > 1 ? defaults : undefined;
  }

  /**
   * Given a record's owner under one rule, says whether another rule may give a different owner.
   * Rules that find the owner in the same way can differ only where they fall back on a default.
   */
  ownersMayDiffer(owner: string): boolean {
    return this.#ownerSourcesDiffer || this.#differingDefaults?.has(owner) === true;
  }

  decode(record: RecordView, topic: string): RecordValue {
    return record.valueLength < 0 ? undefined : this.decoder.decode(record, topic);
  }

  validate(record: RecordView, topic: string, skipped?: SkipCounts): RecordVerdict {
    const value = this.decode(record, topic);
    const violations: Violation[] = [];
    const applying: { rule: string; owner: () => string }[] = [];
    let leftOut: string[] | undefined;
    for (const checker of this.checkers) {
      const { rule } = checker;
      const visit = checker.visit(value, record, topic);
      const failed = checker.judge(visit, skipped);
      if (failed === undefined) (leftOut ??= []).push(rule.name);
      else applying.push({ rule: rule.name, owner: () => checker.owner(visit) });
      if (failed?.length) violations.push(...toViolations(failed, checker, checker.owner(visit)));
    }
    if (applying.length === 0) {
      const first = this.checkers[0]!;
      const owner = first.owner(first.visit(value, record, topic));
      return { owner, leftOut, violations, action: 'Observe' };
    }

    const owner = violations[0]?.owner ?? applying[0]!.owner();
    const ruleOwners = this.ownersMayDiffer(owner)
      ? applying.map((each) => ({ rule: each.rule, owner: each.owner() }))
      : undefined;
    if (violations.length > 0) return invalidVerdict(violations, ruleOwners, leftOut);
    return { owner, ruleOwners, leftOut, violations, action: 'Observe' };
  }
}
