/** Reads the owner of one record under one rule. */
import type { RecordView } from '@kafka-gatekeeper/serde';
import type { CompiledOwner } from './owner.ts';
import type { RecordInputs } from './record-inputs.ts';

/**
 * Reads a name from a string or number field. Returns undefined for any other type, and for a field
 * that the record holds twice.
 */
function nameInField(number: number, inputs: RecordInputs): string | undefined {
  const field = inputs.field(number);
  const { fields } = inputs.around(field);
  if (fields === undefined || inputs.repeatedAt(field)) return undefined;
  const name = fields.read(field.slot, 'string')?.toWellFormed();
  return name ?? fields.read(field.slot, 'int')?.toString() ?? fields.read(field.slot, 'decimal');
}

export function nameInHeader(record: RecordView, name: string): string | undefined {
  const header = record.headers().findLast(({ key }) => key === name);
  return header?.value?.toString();
}

function nameFromExpression(
  { expression, expressionFields }: CompiledOwner,
  inputs: RecordInputs,
): string | undefined {
  if (expressionFields.some((number) => inputs.repeatedAt(inputs.field(number)))) return undefined;
  const result = expression!.evaluate(inputs);
  if (typeof result === 'string') return result.toWellFormed();
  return typeof result === 'bigint' || Number.isFinite(result) ? String(result) : undefined;
}

/** Returns undefined if the record names no owner. */
export function readOwner(owner: CompiledOwner, inputs: RecordInputs): string | undefined {
  if (owner.header !== undefined)
    return owner.named(nameInHeader(inputs.context.record, owner.header));
  if (owner.expression !== undefined) return owner.named(nameFromExpression(owner, inputs));
  for (const number of owner.inputs) {
    const found = owner.named(nameInField(number, inputs));
    if (found !== undefined) return found;
  }
  return undefined;
}
