/** Reads a record's owner and some of its fields as a rule sees them, without running its checks. */
import {
  Malformed,
  type DecoderFactory,
  type RecordView,
  type SlowStep,
} from '@kafka-gatekeeper/serde';
import type { CompiledRule } from './compile-rule.ts';
import { Validator } from './validator.ts';

export interface FieldValues {
  readonly owner: string;
  /**
   * For each field that was asked for, its value as text: equal values give equal text, and a number
   * keeps every digit. Undefined if the field is absent or mistyped, or the record does not decode.
   */
  readonly values: readonly (string | undefined)[];
}

export interface FieldReader {
  /** As in `TopicValidator`. */
  prepare?(records: Iterable<RecordView>, topic: string): SlowStep | undefined;
  /** Returns undefined for a record that the rule's `when` leaves out. It never throws. */
  read(record: RecordView, topic: string): FieldValues | undefined;
}

export function createFieldReader(
  rule: CompiledRule,
  fieldNames: readonly string[],
  createDecoder: DecoderFactory,
): FieldReader {
  const { decoder, checkers } = new Validator([rule], createDecoder);
  const checker = checkers[0]!;
  const wanted = fieldNames.map((name) => rule.checks.find((check) => check.name === name)!.field!);
  return {
    prepare: decoder.prepare?.bind(decoder),
    read(record, topic) {
      const decoded = record.valueLength < 0 ? undefined : decoder.decode(record, topic);
      const fields = decoded instanceof Malformed ? undefined : decoded;
      const values = wanted.map(({ input, type }) => {
        const value = fields?.read(checker.inputs[input]!.slot, type);
        return typeof value === 'object' ? undefined : value?.toString();
      });
      return { owner: checker.owner(record, fields), values };
    },
  };
}
