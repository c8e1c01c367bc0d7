/** One rule, applied to scanned records: the reference for what every verdict must be. */
import { openBudget } from '../cel/budget.ts';
import type { ValueType } from '../cel/expr.ts';
import { causeOf, SKIPPED } from '../cel/failure.ts';
import { joinPath } from '../json/field-tree.ts';
import type { FieldNode, FieldTree } from '../json/field-tree.ts';
import { Kind } from '../json/spans.ts';
import type { Reason, RecordView, SkipCounts, Violation } from '../verdict.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import { bindInputs, RecordInputs } from './record-inputs.ts';
import type { BoundInput } from './record-inputs.ts';
import type { ScannedRecord } from './scanned-record.ts';

export const UNKNOWN_OWNER = 'unknown';

/** The `check` of a violation that concerns the value as a whole. */
const WHOLE_VALUE = 'value';

export type Finding = Pick<Violation, 'check' | 'reason' | 'message'>;

export function wholeValueFinding(reason: Reason, message: string): Finding {
  return { check: WHOLE_VALUE, reason, message };
}

export function expressionFinding({ name, condition }: Check): Finding {
  return { check: name, reason: 'expression', message: condition!.message };
}

export function countSkip({ id }: Check, skipped: SkipCounts | undefined): void {
  skipped?.set(id, (skipped.get(id) ?? 0) + 1);
}

function typeMessage(name: string, type: ValueType, fields: ScannedRecord, slot: number): string {
  if (type === 'int' && fields.kind(slot) === Kind.Number) {
    return `${name} must be a whole number that fits int64`;
  }
  if (type === 'timestamp' && fields.kind(slot) === Kind.String) {
    return `${name} must be a real RFC 3339 time, such as 2024-09-01T00:00:00Z`;
  }
  return `${name} must be ${type === 'int' ? 'an' : 'a'} ${type}, but is ${fields.describeKind(slot)}`;
}

export class RuleJudge {
  readonly rule: CompiledRule;
  readonly inputs: readonly BoundInput[];
  /** -1 if the owner is not in a field. */
  readonly ownerSlot: number;
  readonly defaultOwner: string;
  /** Declared fields and their parents. Readers disagree on which of two values counts. */
  readonly #mustBeUnique: readonly FieldNode[];

  constructor(rule: CompiledRule, tree: FieldTree) {
    this.rule = rule;
    this.inputs = bindInputs(rule.inputs, tree);
    this.ownerSlot = rule.ownerPath ? tree.slotOf(rule.ownerPath) : -1;
    this.defaultOwner = rule.source.spec.owner?.default ?? UNKNOWN_OWNER;
    const declared = rule.checks.flatMap(({ field }) =>
      field ? [this.inputs[field.input]!.slot] : [],
    );
    this.#mustBeUnique = tree.nodes.filter((node) =>
      declared.some((slot) => node.slot <= slot && slot <= node.lastDescendant),
    );
  }

  /** Without fields, for a value that is not a JSON object. */
  owner(record: RecordView, fields: ScannedRecord | undefined): string {
    if (this.ownerSlot >= 0) return fields?.owner(this.ownerSlot) ?? this.defaultOwner;
    const header = this.rule.source.spec.owner?.header;
    if (header === undefined) return this.defaultOwner;
    return (
      record
        .headers()
        .findLast(({ key }) => key === header)
        ?.value?.toString() || this.defaultOwner
    );
  }

  judge(fields: ScannedRecord, record: RecordView, topic: string, skipped?: SkipCounts): Finding[] {
    const repeated = this.#mustBeUnique.find(({ slot }) => fields.isRepeated(slot));
    if (repeated) {
      return [
        wholeValueFinding('malformed', `duplicate key: ${joinPath(repeated.path)} is given twice`),
      ];
    }
    const inputs = this.begin(fields, record, topic);
    return this.rule.checks.flatMap((check) => this.runCheck(check, fields, inputs, skipped) ?? []);
  }

  /** Opens the cost budget for a record. */
  begin(fields: ScannedRecord, record: RecordView, topic: string): RecordInputs {
    openBudget(record.valueLength + Math.max(record.keyLength, 0), this.rule.costPerByte);
    return new RecordInputs(this.inputs, fields, record, topic);
  }

  runCheck(
    check: Check,
    fields: ScannedRecord,
    inputs: RecordInputs,
    skipped?: SkipCounts,
  ): Finding | undefined {
    const { name, field, condition } = check;
    if (field !== undefined) {
      const { slot } = this.inputs[field.input]!;
      if (!fields.has(slot)) {
        if (field.optional) return undefined;
        return { check: name, reason: 'missing', message: `${name} is required` };
      }
      if (!fields.is(slot, field.type)) {
        return {
          check: name,
          reason: 'type',
          message: typeMessage(name, field.type, fields, slot),
        };
      }
    }
    if (condition === undefined) return undefined;
    const result = condition.evaluate(inputs);
    if (result === SKIPPED) countSkip(check, skipped);
    if (result === true || result === SKIPPED) return undefined;
    if (result === false) return expressionFinding(check);
    const cause = result instanceof Error ? causeOf(result) : 'it is neither true nor false';
    return { check: name, reason: 'error', message: `the expression failed: ${cause}` };
  }
}
