/**
 * Validates records for people who try rules out, and adds the field values behind each violation.
 * Ordinary validation never shows field values.
 */
import {
  Malformed,
  type DecodedRecord,
  type DecoderFactory,
  type RecordView,
} from '@kafka-gatekeeper/serde';
import { descendants } from '../cel/expr.ts';
import type { CheckName, SkipCounts, RecordVerdict, Violation } from '../verdict.ts';
import type { CompiledRule } from './compile-rule.ts';
import { inputName } from './record-inputs.ts';
import type { RuleChecker } from './rule-checker.ts';
import { Validator } from './validator.ts';

const SHOWN_CHARACTERS = 80;

export interface SampleRecord {
  readonly value: Buffer | string | null;
  readonly key?: Buffer | string | null;
  readonly headers?: Readonly<Record<string, string>>;
  /** Milliseconds since the epoch. */
  readonly timestamp?: number;
}

export interface ExplainedViolation extends Violation {
  /** The values that the check read, shortened to a line. An absent field has no `value`. */
  readonly values: readonly { readonly field: string; readonly value?: string }[];
}

export interface ExplainedVerdict extends RecordVerdict {
  readonly violations: readonly ExplainedViolation[];
  /**
   * The checks that were skipped, because a declared field that they need is absent or mistyped.
   */
  readonly skipped: readonly CheckName[];
}

export type Explainer = (record: SampleRecord) => ExplainedVerdict;

export function recordView({
  value,
  key = null,
  headers = {},
  timestamp = -1,
}: SampleRecord): RecordView {
  const keyBytes = Buffer.from(key ?? '');
  const bytes = Buffer.concat([keyBytes, Buffer.from(value ?? '')]);
  return {
    bytes,
    keyStart: 0,
    keyLength: key === null ? -1 : keyBytes.length,
    valueStart: keyBytes.length,
    valueLength: value === null ? -1 : bytes.length - keyBytes.length,
    timestamp,
    headers: () =>
      Object.entries(headers).map(([name, text]) => ({ key: name, value: Buffer.from(text) })),
  };
}

function shorten(text: string): string {
  return text.length > SHOWN_CHARACTERS
    ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…`
    : text;
}

/** The fields that a violated check read, with their values. */
function valuesReadBy(
  violation: Violation,
  checker: RuleChecker,
  fields: DecodedRecord,
): ExplainedViolation['values'] {
  const { field, condition } = checker.rule.checks.find(({ name }) => name === violation.check)!;
  const inputs = new Set(field ? [field.input] : []);
  if (violation.reason === 'expression' || violation.reason === 'error') {
    for (const expr of descendants(condition!.expr)) {
      if (expr.kind === 'read' || expr.kind === 'present') inputs.add(expr.input);
    }
  }
  return [...inputs].flatMap((number) => {
    const { input, slot } = checker.inputs[number]!;
    if (slot < 0) return [];
    const value = shorten(fields.text(slot)) || undefined;
    return [{ field: inputName(input) || 'self', value }];
  });
}

export function createExplainer(
  rules: readonly CompiledRule[],
  topic: string,
  createDecoder: DecoderFactory,
): Explainer {
  const validator = new Validator(rules, createDecoder);
  return (sample) => {
    const record = recordView(sample);
    const skipped: SkipCounts = new Map();
    const verdict = validator.validate(record, topic, skipped);
    let decoded: DecodedRecord | Malformed | undefined;

    function valuesBehind(violation: Violation): ExplainedViolation['values'] {
      if (violation.reason === 'tombstone') return [];
      decoded ??= validator.decoder.decode(record, topic);
      if (decoded instanceof Malformed || violation.reason === 'malformed') {
        const text = record.bytes.toString('utf8', record.valueStart);
        return [{ field: 'value', value: shorten(text) }];
      }
      const checker = validator.checkers.find(({ rule }) => rule.source === violation.source)!;
      return valuesReadBy(violation, checker, decoded);
    }

    const violations = verdict.violations.map((violation) => {
      return { ...violation, values: valuesBehind(violation) };
    });
    return { ...verdict, violations, skipped: [...skipped.keys()] };
  };
}
