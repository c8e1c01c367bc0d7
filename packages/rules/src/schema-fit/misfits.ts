/** Follows the fields that a rule names through one schema, and finds those that do not fit it. */
import type { RecordType, Shape, ValueType } from '@kafka-gatekeeper/serde';
import { isInValue, isWithin, ITEM, pathKey, type Path } from '../cel/path.ts';
import type { NamedField } from './named-fields.ts';
import { canNameOwner, canRead, typesIn } from './readable-types.ts';

export interface Misfit {
  readonly field: NamedField;
  readonly kind: 'absent' | 'notMap' | 'notList' | 'notAsDeclared' | 'notOwner';
  /** The part of the field's path that is at fault. */
  readonly at: Path;
  /** What the schema has there. For an absent field, the map that lacks it. */
  readonly shape: Shape;
  readonly isJson: boolean;
}

type Declared = ReadonlyMap<string, NamedField>;

function findMisfit(
  field: NamedField,
  root: Shape,
  isJson: boolean,
  declared: Declared,
): Misfit | undefined {
  const { path, use } = field;
  let shape = root;
  const misfit = (kind: Misfit['kind'], steps: number): Misfit => {
    return { field, kind, at: path.slice(0, steps), shape, isJson };
  };

  for (let steps = isInValue(path) ? 0 : 1; steps < path.length; steps++) {
    const step = path[steps]!;
    const types = typesIn(shape, isJson);
    const mayBe = (type: ValueType): boolean => types.length === 0 || types.includes(type);
    // A schema says nothing of the JSON inside a string.
    const outer = declared.get(pathKey(path.slice(0, steps)));
    if (outer?.declared!.fromString && mayBe('string')) return undefined;
    // An expression may also index a map, or loop over its keys.
    if (step === ITEM && use === 'expression' && mayBe('map')) return undefined;
    if (step === ITEM && !mayBe('list')) return misfit('notList', steps);
    if (step !== ITEM && !mayBe('map')) return misfit('notMap', steps);

    const inner =
      typeof step === 'string' ? (shape.fields?.get(step) ?? shape.otherFields) : shape.items;
    // A JSON Schema may ask for an array or an object, and leave all that is in it open.
    const isOpen = step === ITEM || shape.fields === undefined;
    if (inner === undefined) return isOpen ? undefined : misfit('absent', steps + 1);
    shape = inner;
  }

  if (field.declared && !canRead(field.declared, shape, isJson)) {
    return misfit('notAsDeclared', path.length);
  }
  if (use === 'owner' && !canNameOwner(shape, isJson)) return misfit('notOwner', path.length);
  return undefined;
}

/** `fields` are all in the value, or all in the key. */
export function findMisfits(fields: readonly NamedField[], type: RecordType): Misfit[] {
  const declared = new Map(
    fields.filter(({ use }) => use === 'declared').map((field) => [pathKey(field.path), field]),
  );
  const root = type.shape();
  const isJson = type.format === 'JSON Schema';
  return fields.flatMap((field) => findMisfit(field, root, isJson, declared) ?? []);
}

/** Whether mending the first misfit is the way to mend the second too. */
function explains(first: Misfit, second: Misfit): boolean {
  if (!isWithin(second.at, first.at)) return false;
  if (first.field.place === second.field.place || first.field.use === 'root') return true;
  if (first.field.use !== 'declared') return false;
  return first.kind === 'notAsDeclared' || second.field.use !== 'declared';
}

/** Gives one misfit for each place that needs a change, up to a limit. */
export function withoutRepeats(misfits: readonly Misfit[], limit: number): Misfit[] {
  const kept: Misfit[] = [];
  for (const misfit of misfits) {
    if (kept.length === limit) break;
    if (!kept.some((earlier) => explains(earlier, misfit))) kept.push(misfit);
  }
  return kept;
}
