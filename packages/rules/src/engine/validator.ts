import {
  FieldTree,
  Malformed,
  type DecodedRecord,
  type Decoder,
  type DecoderFactory,
  type RecordView,
} from '@kafka-gatekeeper/serde';
import type { SkipCounts, RecordVerdict } from '../verdict.ts';
import type { CompiledRule } from './compile-rule.ts';
import { failedValue, RuleChecker } from './rule-checker.ts';
import type { FailedCheck } from './rule-checker.ts';
import { invalidVerdict, toViolations } from './violations.ts';

const TOMBSTONE = failedValue('tombstone', 'the value is null, and the rule denies tombstones');

function pathsReadBy({ inputs, ownerPath }: CompiledRule): (readonly string[])[] {
  const paths = inputs.flatMap((input) => ('path' in input ? [input.path] : []));
  if (ownerPath) paths.push(ownerPath);
  return paths;
}

/** Identifies the field or the header from which a rule reads the owner. */
function ownerSource({ ownerSlot, rule }: RuleChecker): number | string {
  return rule.source.spec.owner?.header ?? ownerSlot;
}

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
    const tree = new FieldTree(rules.flatMap(pathsReadBy));
    this.decoder = createDecoder(tree);
    this.checkers = rules.map((rule) => new RuleChecker(rule, tree));
    this.#ownerSourcesDiffer = new Set(this.checkers.map(ownerSource)).size > 1;
    const defaults = new Set(this.checkers.map(({ defaultOwner }) => defaultOwner));
    this.#differingDefaults = defaults.size > 1 ? defaults : undefined;
  }

  /**
   * Given a record's owner under one rule, says whether another rule may give a different owner.
   * Rules that read the same field or header can differ only where they fall back on a default.
   */
  ownersMayDiffer(owner: string): boolean {
    return this.#ownerSourcesDiffer || this.#differingDefaults?.has(owner) === true;
  }

  validate(record: RecordView, topic: string, skipped?: SkipCounts): RecordVerdict {
    if (record.valueLength < 0) {
      return this.#verdict(record, undefined, ({ rule }) =>
        rule.source.spec.tombstones === 'Allow' ? [] : [TOMBSTONE],
      );
    }
    const decoded = this.decoder.decode(record, topic);
    if (decoded instanceof Malformed) {
      return this.#verdict(record, undefined, () => [failedValue('malformed', decoded.cause)]);
    }
    return this.#verdict(record, decoded, (checker) =>
      checker.runChecks(decoded, record, topic, skipped),
    );
  }

  #verdict(
    record: RecordView,
    fields: DecodedRecord | undefined,
    failedChecksOf: (checker: RuleChecker) => FailedCheck[],
  ): RecordVerdict {
    const violations = this.checkers.flatMap((checker) => {
      const failed = failedChecksOf(checker);
      if (failed.length === 0) return [];
      return toViolations(failed, checker.rule, checker.owner(record, fields));
    });
    const owner = violations[0]?.owner ?? this.checkers[0]!.owner(record, fields);
    const ruleOwners = this.ownersMayDiffer(owner)
      ? this.checkers.map((each) => ({ rule: each.rule.name, owner: each.owner(record, fields) }))
      : undefined;
    if (violations.length > 0) return invalidVerdict(violations, ruleOwners);
    return { owner, ruleOwners, violations, action: 'Observe' };
  }
}
