/** Where a rule finds the name of a record's owner, and which owner that name stands for. */
import {
  comparableOwner,
  defaultOwnerOf,
  writtenOwners,
  type GatekeeperRuleSpec,
} from '@kafka-gatekeeper/crds';
import { withAbsentComparisons } from '../cel/absence.ts';
import { ExpressionError, inputsOf, type Expr } from '../cel/expr.ts';
import { isWithin, ITEM } from '../cel/path.ts';
import type { Scope } from '../cel/scope.ts';
import { problemAt, type Problem } from '../problem.ts';
import { compileExpression, type Compiled } from './compile-condition.ts';
import { pathProblems } from './declarations.ts';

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

/** This runs for every record, and most names start with a visible ASCII character. */
function isBlank(name: string): boolean {
  const first = name.charCodeAt(0);
  return !(first > 0x20 && first < 0x7f) && name.trim() === '';
}

/** The owner for each name that `map` replaces, or that the rule spells in its own way. */
function ownersByName(spec: GatekeeperRuleSpec, problems: Problem[]): Map<string, string> {
  const entries = Object.entries(spec.owner?.map ?? {});
  if (!spec.owner?.ignoreCase) return new Map(entries);

  const spellings = writtenOwners(spec);
  const mapped = new Map<string, string>();
  for (const [name, written] of entries) {
    const target = spellings.get(comparableOwner(spec, written))!;
    const earlier = mapped.get(comparableOwner(spec, name)) ?? target;
    if (earlier !== target) {
      const message = `with ignoreCase, this name is already mapped to "${earlier}"`;
      problems.push(problemAt(['spec', 'owner', 'map', name], message));
    }
    mapped.set(comparableOwner(spec, name), target);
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
  const owners = ownersByName(spec, problems);
  const { header, expression: text } = owner;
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
    default: defaultOwnerOf(spec),
    signature: signatureOf(spec, inputs, scope),
    named(name) {
      if (name === undefined || isBlank(name)) return undefined;
      const known = comparableOwner(spec, name);
      return owners.size === 0 ? known : (owners.get(known) ?? known);
    },
  };
}
