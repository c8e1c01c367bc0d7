/** Matches the names in a header with the fields that the rules name. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { splitPath } from '@kafka-gatekeeper/rules';
import type { Spelling } from '@kafka-gatekeeper/serde';

export interface NamedField {
  /** A name that its column may have. */
  readonly name: string;
  readonly keys: readonly string[];
  /** Undefined for a field that a rule reads, but does not declare. */
  readonly spelling?: Spelling;
}

const READ_FROM_SELF = /(?<=\bself\.)\w+(\.\w+\b(?!\())*/g;

/** The field itself, and the maps and the list that it lies in. Any of them can be a column. */
function* along(
  name: string,
  root: string | undefined,
  spelling?: Spelling,
): Generator<NamedField> {
  const rootSteps = root === undefined ? [] : splitPath(root);
  const path = [...rootSteps, ...splitPath(name)];
  const keys: string[] = [];
  for (const [index, step] of path.entries()) {
    if (typeof step !== 'string') return;
    keys.push(step);
    const next = path[index + 1];
    const container: Spelling = { type: typeof next === 'string' ? 'map' : 'list' };
    const field = { keys: [...keys], spelling: next === undefined ? spelling : container };
    yield { ...field, name: keys.join('.') };
    // An export often holds only what lies under the root.
    if (index >= rootSteps.length) yield { ...field, name: keys.slice(rootSteps.length).join('.') };
  }
}

/** Declared fields come first, so that they win. */
export function namedFields(rules: readonly GatekeeperRule[]): NamedField[] {
  const declared = rules.flatMap(({ spec }) =>
    spec.fields.flatMap((field) => [...along(field.name, spec.root, field)]),
  );
  const undeclared = rules.flatMap(({ spec }) => {
    const owners = spec.owner?.keys ?? [spec.owner?.key ?? []].flat();
    const read = JSON.stringify(spec).match(READ_FROM_SELF) ?? [];
    return [
      ...owners.flatMap((name) => [...along(name, spec.root)]),
      ...read.flatMap((name) => [...along(name, undefined)]),
    ];
  });
  return [...declared, ...undeclared];
}

/** Letter case counts only where the header has the field's exact name too. */
export function fieldNamed(
  name: string,
  header: readonly string[],
  fields: readonly NamedField[],
): NamedField | undefined {
  const lowerCase = name.toLowerCase();
  return (
    fields.find((field) => field.name === name) ??
    fields.find((field) => field.name.toLowerCase() === lowerCase && !header.includes(field.name))
  );
}
