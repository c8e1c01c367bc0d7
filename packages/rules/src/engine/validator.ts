import { ACTIONS, type Action } from '@kafka-gatekeeper/crds';
import { FieldTree } from '../json/field-tree.ts';
import { Scanner } from '../json/scanner.ts';
import { Kind } from '../json/spans.ts';
import type { RecordView, SkipCounts, Verdict, Violation } from '../verdict.ts';
import type { CompiledRule } from './compile-rule.ts';
import { RuleJudge, wholeValueFinding } from './rule-judge.ts';
import type { Finding } from './rule-judge.ts';
import { ScannedRecord } from './scanned-record.ts';

/** A zero byte and a schema id, as schema registry serializers write. */
const REGISTRY_PREFIX_BYTES = 5;

const TOMBSTONE = wholeValueFinding(
  'tombstone',
  'the value is null, and the rule denies tombstones',
);

export function strictest(actions: readonly Action[]): Action {
  return ACTIONS.findLast((action) => actions.includes(action)) ?? 'Observe';
}

export function jsonStart({ bytes, valueStart, valueLength }: RecordView): number {
  const prefixed = valueLength > REGISTRY_PREFIX_BYTES && bytes[valueStart] === 0;
  return prefixed ? valueStart + REGISTRY_PREFIX_BYTES : valueStart;
}

export function toViolations(
  findings: readonly Finding[],
  rule: CompiledRule,
  owner: string,
): Violation[] {
  return findings.map(({ check, reason, message }) => {
    return { rule: rule.name, check, reason, message, owner, source: rule.source };
  });
}

export function invalidVerdict(violations: readonly Violation[]): Verdict {
  const action = strictest(violations.map(({ source }) => source.spec.action));
  return { owner: violations[0]!.owner, violations, action };
}

/** Applies a list of rules to a record, in one scan. Topics with the same rules share one. */
export class Validator {
  readonly tree: FieldTree;
  readonly judges: readonly RuleJudge[];
  /** Of the record that was validated last, if it was a JSON object. */
  readonly fields: ScannedRecord;
  readonly #scanner: Scanner;

  constructor(rules: readonly CompiledRule[]) {
    this.tree = new FieldTree(
      rules.flatMap(({ inputs, ownerPath }) => [
        ...inputs.flatMap((input) => ('path' in input ? [input.path] : [])),
        ownerPath ?? [],
      ]),
    );
    this.judges = rules.map((rule) => new RuleJudge(rule, this.tree));
    this.#scanner = new Scanner(this.tree);
    this.fields = new ScannedRecord(this.#scanner);
  }

  validate(record: RecordView, topic: string, skipped?: SkipCounts): Verdict {
    const fault = record.valueLength < 0 ? TOMBSTONE : this.#scan(record);
    const fields = fault === undefined ? this.fields : undefined;
    const violations = this.judges.flatMap((judge) => {
      if (fault === TOMBSTONE && judge.rule.source.spec.tombstones === 'Allow') return [];
      const findings =
        fault === undefined ? judge.judge(this.fields, record, topic, skipped) : [fault];
      if (findings.length === 0) return [];
      return toViolations(findings, judge.rule, judge.owner(record, fields));
    });
    if (violations.length > 0) return invalidVerdict(violations);
    return { owner: this.judges[0]!.owner(record, fields), violations, action: 'Observe' };
  }

  #scan(record: RecordView): Finding | undefined {
    const end = record.valueStart + record.valueLength;
    const fault = this.#scanner.scan(record.bytes, jsonStart(record), end);
    if (fault !== undefined) return wholeValueFinding('malformed', fault);
    if (this.fields.kind(0) === Kind.Map) return undefined;
    return wholeValueFinding(
      'malformed',
      `the value is ${this.fields.describeKind(0)}, not a JSON object`,
    );
  }
}
