/** Where a rule finds the name of a record's owner, and which owner that name stands for. */
import type { GatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { withAbsentComparisons } from '../cel/absence.ts';
import { ExpressionError, inputsOf, type Expr } from '../cel/expr.ts';
import { isWithin, ITEM } from '../cel/path.ts';
import type { Scope } from '../cel/scope.ts';
import { problemAt, type Problem } from '../problem.ts';
import { compileExpression, type Compiled } from './compile-condition.ts';
import { pathProblems } from './declarations.ts';

export const UNKNOWN_OWNER = 'unknown';

type OwnerSpec = NonNullable<GatekeeperRuleSpec['owner']>;

export interface CompiledOwner {
  /** The fields that may name the owner, in the order in which they are tried. */
  readonly inputs: readonly number[];
  readonly header: string | undefined;
  readonly expression: Compiled | undefined;
  /** The fields that the expression reads. */
  readonly expressionFields: readonly number[];
  readonly default: string;
  /** Two rules with the same signature give a record the same owner, unless it gets a default. */
  readonly signature: string | symbol;
  /** The owner that a name in a record stands for. Undefined if the name is absent or blank. */
  named(name: string | undefined): string | undefined;
}

const ignoringCase = (name: string): string => name.trim().toLowerCase();

/** This runs for every record, and most names start with a visible ASCII character. */
function isBlank(name: string): boolean {
  const first = name.charCodeAt(0);
  return !(first > 0x20 && first < 0x7f) && name.trim() === '';
}

/** The owner for each name that `map` replaces, or that the rule spells in its own way. */
function ownersByName(owner: OwnerSpec, problems: Problem[]): Map<string, string> {
  const entries = Object.entries(owner.map ?? {});
  if (!owner.ignoreCase) return new Map(entries);

  // The rule's first spelling of an owner wins, or `Payments` and `payments` would be two again.
  const spellings = new Map<string, string>();
  for (const name of [owner.default ?? UNKNOWN_OWNER, ...entries.map(([, mapped]) => mapped)]) {
    if (!spellings.has(ignoringCase(name))) spellings.set(ignoringCase(name), name);
  }
  const mapped = new Map<string, string>();
  for (const [name, written] of entries) {
    const target = spellings.get(ignoringCase(written))!;
    const earlier = mapped.get(ignoringCase(name)) ?? target;
    if (earlier !== target) {
      const message = `with ignoreCase, this name is already mapped to "${earlier}"`;
      problems.push(problemAt(['spec', 'owner', 'map', name], message));
    }
    mapped.set(ignoringCase(name), target);
  }
  return new Map([...spellings, ...mapped]);
}

function ownerFields({ key, keys = [] }: OwnerSpec, scope: Scope, problems: Problem[]): number[] {
  return (key === undefined ? keys : [key]).map((name, index) => {
    const place = key === undefined ? ['spec', 'owner', 'keys', index] : ['spec', 'owner', 'key'];
    const path = scope.resolve(name);
    problems.push(...pathProblems(name, place, scope));
    if (!path.includes(ITEM)) return scope.field(path);
    const advice = 'To take it from one item, use owner.expression';
    problems.push(problemAt(place, `is in a list, but a record has one owner. ${advice}`));
    return scope.field([]);
  });
}

function requireName(expr: Expr): Expr {
  if (/^(string|int|dyn)$/.test(expr.type)) return expr;
  throw new ExpressionError(`must give a string or an int, but its type is ${expr.type}`, 0);
}

function signatureOf(
  spec: GatekeeperRuleSpec,
  inputs: readonly number[],
  scope: Scope,
): string | symbol {
  const { header, expression, ignoreCase = false, map, default: fallback } = spec.owner ?? {};
  // What an expression gives depends on the rule's fields and lists, so no two are taken as equal.
  if (expression !== undefined) return Symbol(expression);
  const paths = inputs.map((input) => scope.pathOf(input));
  const inStrings = spec.fields
    .filter(
      ({ name, fromString }) =>
        fromString && paths.some((path) => isWithin(path, scope.resolve(name))),
    )
    .map(({ name, type }) => [scope.resolve(name), type]);
  return JSON.stringify([paths, inStrings, header, ignoreCase && [fallback], map]);
}

export function compileOwner(
  spec: GatekeeperRuleSpec,
  scope: Scope,
  problems: Problem[],
): CompiledOwner {
  const owner = spec.owner ?? {};
  const inputs = ownerFields(owner, scope, problems);
  const owners = ownersByName(owner, problems);
  const { header, expression: text, ignoreCase } = owner;
  if (owner.map && inputs.length === 0 && header === undefined && text === undefined) {
    const message = 'has no name to map. Set key, keys, header or expression too';
    problems.push(problemAt(['spec', 'owner', 'map'], message));
  }
  const place = ['spec', 'owner', 'expression'];
  const finish = (expr: Expr): Expr => withAbsentComparisons(requireName(expr), scope, false);
  const expression =
    text === undefined ? text : compileExpression({ text, place, finish }, scope, problems);
  const read = expression ? inputsOf(expression.expr) : [];
  return {
    inputs,
    header,
    expression,
    expressionFields: read.filter((number) => 'path' in scope.inputs[number]!),
    default: owner.default ?? UNKNOWN_OWNER,
    signature: signatureOf(spec, inputs, scope),
    named(name) {
      if (name === undefined || isBlank(name)) return undefined;
      const known = ignoreCase ? ignoringCase(name) : name;
      return owners.size === 0 ? known : (owners.get(known) ?? known);
    },
  };
}
