/** Turns the shape of a record into a rule's fields. */
import { expression, type Field } from '@kafka-gatekeeper/crds';
import { CLOSED_CHECK, joinPath, type Path } from '@kafka-gatekeeper/rules';
import type { SchemaFormat, Shape } from '@kafka-gatekeeper/serde';
import { Inexpressible, toExpression } from './expressions.ts';
import { formatChoice } from './field-type.ts';
import { Notes } from './notes.ts';
import { constraintsOf, describePlace, findPlaces, isFromJson, type Place } from './places.ts';

export type ImportedField = Pick<Field, 'name' | 'type'> & Partial<Field>;

export interface ImportedFields {
  readonly fields: ImportedField[];
  readonly isClosed: boolean;
  readonly notes: Notes;
}

function presenceOf({ shape, choice, children }: Place): Partial<Field> {
  if (!shape.optional) return {};
  if (isFromJson(shape) && shape.isRequired) return { nullable: true };
  // Only `nullable` lets the fields inside a map be missing along with it.
  const holdsFields = choice.type === 'map' && children.length > 0;
  return holdsFields ? { optional: true, nullable: true } : { optional: true };
}

function isClosed({ path, shape, choice, children }: Place, notes: Notes): boolean {
  const isAsked = constraintsOf(shape).some(({ keyword }) => keyword === 'closed');
  if (!isAsked || choice.type !== 'map') return false;
  const takesCheckName = children.some((child) => joinPath(child.path) === CLOSED_CHECK);
  if (children.length === (shape.fields?.size ?? 0) && !takesCheckName) return true;
  const why = takesCheckName
    ? `a field is named ${CLOSED_CHECK}`
    : 'the rule lacks some of its own';
  notes.leaveOut(describePlace(path), `that it has no further properties, as ${why}`);
  return false;
}

/** Gives the parts that fit one expression, and notes the others. */
function expressionsOf({ path, shape, choice, children }: Place, notes: Notes): string[] {
  const [item] = choice.type === 'list' ? children : [];
  const items = item && { type: item.choice.type, mayBeNull: item.shape.optional };
  const isWideInteger = isFromJson(shape) && shape.types[0] === 'int' && choice.type === 'decimal';
  const parts = new Set(isWideInteger ? ['it % 1 == 0'] : []);
  for (const constraint of constraintsOf(shape)) {
    const part = toExpression(constraint, { type: choice.type, items });
    if (part instanceof Inexpressible) notes.leaveOut(describePlace(path), part.what);
    if (typeof part !== 'string') continue;
    if (expression.safeParse([...parts, part].join(' && ')).success) parts.add(part);
    else notes.leaveOut(describePlace(path), `${constraint.keyword}, as it is too long for a rule`);
  }
  return [...parts];
}

function noteFormats({ path, shape }: Place, notes: Notes): void {
  if (shape.types[0] !== 'string') return;
  const constraints = constraintsOf(shape);
  const formats = new Set(
    constraints.flatMap((one) => (one.keyword === 'format' ? [one.format] : [])),
  );
  for (const [index, format] of [...formats].entries()) {
    if (index === 0 && formatChoice(format, constraints)) notes.stricter.add('format');
    else notes.leaveOut(describePlace(path), `the format ${format}`);
  }
}

function noteNarrowType({ shape, choice: { type } }: Place, format: SchemaFormat, notes: Notes) {
  const isJson = format === 'JSON Schema';
  const isBounded = (keyword: string): boolean =>
    constraintsOf(shape).some(
      (one) => one.keyword === 'enum' || one.keyword.toLowerCase().endsWith(keyword),
    );
  const isUnbounded = !isBounded('minimum') || !isBounded('maximum');
  if (type === 'int' && isJson && isUnbounded) notes.stricter.add('int');
  if (type === 'double' && isUnbounded) notes.stricter.add('double');
  if (type === 'decimal' && shape.originalType === undefined) notes.stricter.add('decimal');
  if ((type === 'timestamp' || type === 'date') && !isJson) notes.stricter.add('time');
  if (shape.originalType === 'google.protobuf.Duration') notes.stricter.add('duration');
  if (shape.symbols && !isJson) notes.stricter.add('symbols');
  if (shape.symbols && format === 'Protobuf') notes.stricter.add('enum');
}

function* fieldsInside(
  parent: Place,
  format: SchemaFormat,
  notes: Notes,
): Generator<ImportedField> {
  for (const place of parent.children) {
    noteFormats(place, notes);
    noteNarrowType(place, format, notes);
    yield {
      name: joinPath(place.path),
      ...place.choice,
      ...presenceOf(place),
      closed: isClosed(place, notes) || undefined,
      rule: expressionsOf(place, notes).join(' && ') || undefined,
    };
    yield* fieldsInside(place, format, notes);
  }
}

/** `path` leads to the record's key, or is empty for its value. */
export function importFields(shape: Shape, format: SchemaFormat, path: Path): ImportedFields {
  const notes = new Notes();
  const type = shape.types.join() === 'list' ? 'list' : 'map';
  const root: Place = { path, shape, choice: { type }, children: [] };
  const isKey = path.length > 0;
  const isSure = shape.types.join() === type && !shape.optional;
  if (isKey && !isSure) {
    notes.leaveOut(describePlace(path), 'its type, as it need not be a record');
    return { fields: [], isClosed: false, notes };
  }
  if (shape.types.length > 0 && !shape.types.includes(type) && !shape.types.includes('list')) {
    notes.leaveOut(describePlace(path), `it is a plain ${shape.types.join(' or ')}`);
    return { fields: [], isClosed: false, notes };
  }
  if (!isSure) notes.stricter.add('object');
  findPlaces(root, notes);

  for (const part of expressionsOf(root, notes)) notes.leaveOut(describePlace(path), part);
  const isRootClosed = isClosed(root, notes);
  if (isRootClosed && isKey)
    notes.leaveOut(describePlace(path), 'that it has no further properties');
  return {
    fields: [...fieldsInside(root, format, notes)],
    isClosed: isRootClosed && !isKey,
    notes,
  };
}
