/**
 * Validates records for people who try rules out, and adds the field values behind each violation.
 * Ordinary validation never shows field values.
 */
import { isUtf8 } from 'node:buffer';
import { ROOT_SLOT, type Decoded, type RecordView } from '@kafka-gatekeeper/serde';
import { inputsOf } from '../cel/expr.ts';
import { Decimal } from '../cel/functions/decimals.ts';
import { withIndexes } from '../cel/path.ts';
import { Timestamp } from '../cel/time.ts';
import type { CheckName, SkipCounts, RecordVerdict, Violation } from '../verdict.ts';
import type { BoundField } from './bind-inputs.ts';
import type { Check, CompiledRule } from './compile-rule.ts';
import type { Decoding } from './decoders.ts';
import { undeclaredKeys, type FailedCheck } from './judge-check.ts';
import { fieldsIn, type RecordInputs } from './record-inputs.ts';
import type { RecordValue, RuleChecker, Visit } from './rule-checker.ts';
import { spellingHint } from './spelling-hint.ts';
import { Validator } from './validator.ts';

const SHOWN_CHARACTERS = 80;

export interface SampleRecord {
  readonly value: Buffer | string | null;
  readonly valueType?: RecordView['valueType'];
  readonly key?: Buffer | string | null;
  readonly headers?: Readonly<Record<string, Buffer | string>>;
  /** Milliseconds since the epoch. */
  readonly timestamp?: number;
}

export interface ExplainedViolation extends Violation {
  /** The values that the check read, shortened to a line. An absent field has no `value`. */
  readonly values: readonly { readonly field: string; readonly value?: string }[];
  /** For the rule's author, the setting with which the field would accept the value. */
  readonly hint?: string;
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
  valueType,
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
    valueType,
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

type Values = ExplainedViolation['values'];
type Explanation = Pick<ExplainedViolation, 'values' | 'hint'>;

function shown(field: string, text = ''): Values[number] {
  return { field, value: shorten(text) || undefined };
}

/** Whether a person cannot tell a value from how it is written, as with base64 or an epoch time. */
function isEncoded({ declared }: BoundField): boolean {
  return declared?.formats?.some((format) => /^(epoch|base64)/.test(format)) === true;
}

function valueOf(field: BoundField, inputs: RecordInputs): Values[number] {
  const { fields, indexes } = inputs.around(field);
  const text = fields?.text(field.slot);
  const name = withIndexes(field.name, indexes);
  const read = isEncoded(field) ? inputs.valueOrFailure(field.number) : undefined;
  const isRead = read instanceof Timestamp || read instanceof Decimal;
  return shown(name, isRead ? `${text} (${read.toString()})` : text);
}

function valuesOf(numbers: readonly number[], inputs: RecordInputs): Values {
  const read = [...new Set(numbers)].map((number) => inputs.context.binding.inputs[number]!);
  return read.filter((input) => 'path' in input).map((field) => valueOf(field, inputs));
}

/** The fields that a failed check read, with their values. */
function valuesReadBy(
  check: Check,
  { reason, culprit }: FailedCheck,
  inputs: RecordInputs,
): Values {
  if (culprit !== undefined) return [shown(culprit.name, culprit.fields?.text(culprit.slot))];
  if (reason === 'type') {
    const keys = [...undeclaredKeys(check, inputs).take(SHOWN_CHARACTERS)];
    return [shown('undeclared fields', JSON.stringify(keys))];
  }
  const own = check.field ? [check.field.input] : [];
  return valuesOf([...own, ...inputsOf(check.condition!.expr)], inputs);
}

function hintFor(
  check: Check,
  { reason, culprit }: FailedCheck,
  inputs: RecordInputs,
): string | undefined {
  const field = check.field && inputs.field(check.field.input);
  if (reason !== 'type' || field === undefined || culprit?.path !== field.path) return undefined;
  return spellingHint(culprit.fields!, field.slot, field.declared!);
}

/** Such a value looks the same as the one that the rule wants, but is not. */
function accentHint(values: Values): string | undefined {
  const isSplit = values.some(({ value }) => value !== value?.normalize('NFC'));
  return isSplit
    ? 'An accent is a separate character here (Unicode NFD), so the text differs from its usual spelling'
    : undefined;
}

function commaHint({ bytes, valueStart }: RecordView): string | undefined {
  const end = bytes.toString('latin1', Math.max(valueStart, bytes.length - SHOWN_CHARACTERS));
  return /(,\s*[\]}]+|\},)\s*$/.test(end) ? 'JSON allows no comma after the last item' : undefined;
}

/** Text is shown as it is. Of other bytes, all but printable ASCII are written as \xNN. */
function textOfBytes(bytes: Buffer): string {
  const start = bytes.subarray(0, 4 * (SHOWN_CHARACTERS + 1));
  if (isUtf8(bytes) && !/[^\P{Cc}\t\r\n]/u.test(start.toString())) return start.toString();
  return start
    .toString('latin1')
    .replace(/[^ -~]|\\/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

/** A whole key or value: as readable JSON if it could be decoded, and otherwise as it is. */
function textOfPart(decoded: Decoded | undefined, bytes: Buffer): string {
  return fieldsIn(decoded)?.text(ROOT_SLOT) ?? textOfBytes(bytes);
}

function wholeParts({ value, inputs }: Visit): Values {
  const { record, key, binding } = inputs.context;
  const { bytes, valueStart, keyStart } = record;
  const valueText = textOfPart(value, bytes.subarray(valueStart));
  const ofValue = { field: 'value', value: shorten(valueText) };
  if (!binding.key) return [ofValue];
  return [shown('kafka.key', textOfPart(key, bytes.subarray(keyStart, valueStart))), ofValue];
}

/** Judges the record once more, to note the values at each failure. */
function explainRule(
  checker: RuleChecker,
  value: RecordValue,
  record: RecordView,
  topic: string,
): (violation: Violation) => Explanation {
  const byCheck = new Map<string, Explanation>();
  const visit = checker.visit(value, record, topic);
  if (Array.isArray(checker.applies(visit)) && !visit.inputs.context.malformed) {
    const values = valuesOf(checker.rule.when!.inputs, visit.inputs);
    return () => ({ values });
  }
  visit.onFailure = (check, failed, inputs) => {
    const values = valuesReadBy(check, failed, inputs);
    const hint = hintFor(check, failed, inputs) ?? accentHint(values);
    byCheck.set(check.name, { values, hint });
  };
  checker.judge(visit);

  return ({ check, reason }) => {
    if (reason === 'tombstone') return { values: [] };
    if (reason === 'malformed') return { values: wholeParts(visit), hint: commaHint(record) };
    if (reason === 'schema') return { values: wholeParts(visit) };
    return byCheck.get(check) ?? { values: [] };
  };
}

export function createExplainer(
  rules: readonly CompiledRule[],
  topic: string,
  decoding: Decoding,
): Explainer {
  const validator = new Validator(rules, decoding);
  return (sample) => {
    const record = recordView(sample);
    const skipped: SkipCounts = new Map();
    const verdict = validator.validate(record, topic, skipped);
    const violations: ExplainedViolation[] = [];
    for (const [index, checker] of validator.checkers.entries()) {
      const own = verdict.violations.filter(({ source }) => source === checker.rule.source);
      if (own.length === 0) continue;
      const explain = explainRule(checker, validator.decode(record)[index], record, topic);
      violations.push(...own.map((each) => ({ ...each, ...explain(each) })));
    }
    return { ...verdict, violations, skipped: [...skipped.keys()] };
  };
}
