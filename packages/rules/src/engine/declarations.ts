/** Declares a rule's fields, and finds the mistakes in their names and properties. */
import { FIELD_FORMATS, type Field, type GatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { isTimeZone } from '@kafka-gatekeeper/serde';
import { VALUE_IGNORED } from '../cel/check-expression.ts';
import type { Declaration } from '../cel/expr.ts';
import {
  isInValue,
  ITEM,
  KEY,
  listsIndexedIn,
  pathKey,
  splitPath,
  type Path,
} from '../cel/path.ts';
import { Scope } from '../cel/scope.ts';
import { problemAt, type Problem } from '../problem.ts';

export const MAX_PATH_STEPS = 32;

/** The name of the check that `closed` on a rule adds. */
export const CLOSED_CHECK = 'closed';

type Place = Problem['path'];

function declarationOf(field: Field): Declaration {
  const { type, optional, nullable = false, formats, zone, scale } = field;
  // Producers put money in strings to keep it exact, so a decimal takes a string unless told not to.
  const fromString = field.fromString ?? type === 'decimal';
  return { type, fromString, formats, zone, scale, nullable, mayLackValue: optional || nullable };
}

export function declareFields({ root, key, schema, fields }: GatekeeperRuleSpec): Scope {
  const scope = new Scope({
    root: root === undefined ? [] : splitPath(root),
    readsKey: key !== undefined,
    ignoresValue: schema?.ignore === true,
  });
  for (const field of fields) scope.declare(scope.resolve(field.name), declarationOf(field));
  for (const field of fields) scope.declareListsAbove(scope.resolve(field.name));
  for (const field of fields) {
    for (const list of listsIndexedIn(scope.resolve(field.name))) scope.field(list);
  }
  // The key must be JSON even if the rule names none of its fields.
  if (key !== undefined) scope.field([KEY]);
  return scope;
}

function* spellingProblems(name: string, place: Place): Generator<Problem> {
  const steps = splitPath(name);
  if (steps.includes(''))
    yield problemAt(place, 'has an empty step. For a dot in a key, write \\.');
  if (steps.length > MAX_PATH_STEPS)
    yield problemAt(place, `has more than ${MAX_PATH_STEPS} steps`);
  if (name !== name.trim()) yield problemAt(place, 'starts or ends with a space');
  if (!name.isWellFormed()) yield problemAt(place, 'is not valid Unicode');
}

/** Says why the fields above a path cannot hold it, as the rule declares them. */
function whyUnreachable(path: Path, scope: Scope): string | undefined {
  for (const [steps, step] of path.entries()) {
    const parent = path.slice(0, steps);
    const type = scope.declaration(parent)?.type;
    const needed = step === ITEM ? 'list' : 'map';
    if (type !== undefined && type !== needed) {
      const inItems = scope.nameOf([...parent, ITEM, ...path.slice(steps)]);
      const hint = type === 'list' ? `. For a field of each item, write ${inItems}` : '';
      return `${scope.nameOf(parent)} must be a ${needed} to hold this field${hint}`;
    }
  }
  const list = listsIndexedIn(path).find((each) => scope.declaration(each)?.type === 'list');
  return list && `cannot name one item of a list. For every item, write ${scope.nameOf(list)}[]`;
}

/** Finds the mistakes in the name of a field, or of the owner's field. */
export function* pathProblems(name: string, place: Place, scope: Scope): Generator<Problem> {
  yield* spellingProblems(name, place);
  if (scope.layout.ignoresValue && isInValue(scope.resolve(name))) {
    yield problemAt(place, VALUE_IGNORED);
  }
}

function* formatProblems({ type, formats = [] }: Field, place: Place): Generator<Problem> {
  const allowed = (FIELD_FORMATS as Record<string, readonly string[]>)[type];
  for (const [index, format] of formats.entries()) {
    if (allowed?.includes(format)) continue;
    const choices = allowed ? `which has ${allowed.join(', ')}` : 'which has none';
    yield problemAt(
      [...place, 'formats', index],
      `is not a format of the type ${type}, ${choices}`,
    );
  }
}

function* propertyProblems(field: Field, place: Place): Generator<Problem> {
  const { type, formats = [], zone, scale } = field;
  const problem = (key: keyof Field, message: string): Problem =>
    problemAt([...place, key], message);
  yield* formatProblems(field, place);
  if (zone !== undefined && !formats.includes('sql')) {
    yield problem('zone', 'applies only to a timestamp with the format sql');
  } else if (zone !== undefined && !isTimeZone(zone)) {
    yield problem('zone', 'must be a time zone, such as Europe/Paris or +05:30');
  }
  if (formats.includes('base64') && scale === undefined) {
    yield problem('formats', 'base64 needs a scale, which is 2 for a column of NUMERIC(10, 2)');
  } else if (scale !== undefined && !formats.includes('base64')) {
    yield problem('scale', 'applies only to a decimal with the format base64');
  }
  if (field.closed && type !== 'map') {
    const hint = type === 'list' ? `. To close its items, declare ${field.name}[] as one` : '';
    yield problem('closed', `applies only to a map${hint}`);
  }
  if (field.fromString && type === 'string')
    yield problem('fromString', 'does nothing for a string');
  const isTime = type === 'timestamp' || type === 'date';
  if (field.fromString && isTime && !formats.some((format) => format.startsWith('epoch'))) {
    yield problem('fromString', `does nothing for a ${type} that has no epoch format`);
  }
}

function* duplicateProblems(spec: GatekeeperRuleSpec, scope: Scope): Generator<Problem> {
  const names = new Set(spec.closed ? [CLOSED_CHECK] : []);
  const namesByPath = new Map<string, string>();
  for (const list of ['fields', 'checks'] as const) {
    for (const [index, { name }] of spec[list].entries()) {
      const place = ['spec', list, index, 'name'];
      const path = list === 'fields' ? pathKey(scope.resolve(name)) : undefined;
      if (names.has(name)) {
        yield problemAt(place, `another field or check is named "${name}"`);
      } else if (path && namesByPath.has(path)) {
        yield problemAt(place, `is the same field as "${namesByPath.get(path)}"`);
      }
      names.add(name);
      if (path) namesByPath.set(path, name);
    }
  }
}

function* rootProblems({ root, closed }: GatekeeperRuleSpec, scope: Scope): Generator<Problem> {
  const { layout } = scope;
  if (closed && layout.ignoresValue) yield problemAt(['spec', 'closed'], VALUE_IGNORED);
  if (closed && scope.declaration(layout.root)?.type === 'list') {
    yield problemAt(
      ['spec', 'closed'],
      'applies only to a map. To close the items, declare [] as one',
    );
  }
  if (root === undefined) return;
  const place = ['spec', 'root'];
  yield* spellingProblems(root, place);
  if (layout.ignoresValue) yield problemAt(place, VALUE_IGNORED);
  if (layout.root.includes(ITEM)) {
    yield problemAt(
      place,
      'cannot step into a list. End it at the list, and name fields such as [].id',
    );
  }
}

export function* declarationProblems(spec: GatekeeperRuleSpec, scope: Scope): Generator<Problem> {
  yield* duplicateProblems(spec, scope);
  yield* rootProblems(spec, scope);
  for (const [index, field] of spec.fields.entries()) {
    const place = ['spec', 'fields', index];
    const path = scope.resolve(field.name);
    yield* pathProblems(field.name, [...place, 'name'], scope);
    const cause =
      path.length === 0 ? 'must name a field of the record' : whyUnreachable(path, scope);
    if (cause !== undefined) yield problemAt([...place, 'name'], cause);
    yield* propertyProblems(field, place);
  }
}
