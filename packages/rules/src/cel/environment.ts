/**
 * The CEL library, set up once for all rules. It does not let a function be replaced, so ours are
 * registered with a leading underscore and calls are renamed. Rule text cannot name them.
 */
import { Environment } from '@marcbachmann/cel-js';
import { chargeLoop, keep, weigh, weighList, weighText } from './budget.ts';
import { SKIPPED } from './failure.ts';
import { decimalFunctions } from './functions/decimals.ts';
import { hasPath, mapOf } from './functions/maps.ts';
import { divide, inRange, registerNumbers } from './functions/numbers.ts';
import { registerStrings } from './functions/strings.ts';
import { registerTime } from './functions/time.ts';
import { chargePattern } from './regex.ts';
import { registerUnknown } from './unknown.ts';

/** What an expression reads from a record, by the numbers that type checking gave out. */
export interface InputReader {
  read(input: number): unknown;
  has(input: number): boolean;
  /** Whether a field is absent, and not because a declared parent is missing or mistyped. */
  isLeftOut(input: number): boolean;
}

/** The library tells types apart by constructor, so it needs one class for every reader. */
export class Inputs {
  readonly reader: InputReader;

  constructor(reader: InputReader) {
    this.reader = reader;
  }
}

const INPUT_TYPES = [
  'string',
  'int',
  'double',
  'decimal',
  'bool',
  'timestamp',
  'list',
  'map',
  'dyn',
];

export const cel = new Environment({
  homogeneousAggregateLiterals: false,
  // The schema bounds the source. These must also hold what is added to it.
  limits: { maxDepth: 4000, maxListElements: 4096, maxMapEntries: 4096 },
});

registerTime(cel);
registerNumbers(cel);
registerStrings(cel);

/** The library's own additions. They are not CEL, and have no cost accounting. */
const NOT_CEL = /^(json|hex|base64|at|hasValue|value|none|of|or|orValue|bind)$/;

const registered = new Set(cel.getDefinitions().functions.map(({ name }) => name));

/** What rules may call. The functions that are registered from here on are not among them. */
export const functionNames: ReadonlySet<string> = new Set(
  [...registered]
    .filter((name) => !NOT_CEL.test(name))
    .map((name) => name.replace(/^_/, '').replace(/^(math|strings)_/, '$1.')),
);

registerUnknown(cel);
cel.registerType('Inputs', Inputs).registerVariable('inputs', 'Inputs');
const internals = {
  ...decimalFunctions(cel),
  '_has(dyn, list<string>): bool': hasPath,
  '_mapOf(list<K>, list<V>): map<K, V>': mapOf,
  '_divide(dyn, dyn): dyn': divide,
  '_inRange(T): T': inRange,
  '_weigh(T): T': weigh,
  '_weighText(T): T': weighText,
  '_weighList(T): T': weighList,
  '_keep(T): T': keep,
  '_loop(T, int): T': chargeLoop,
  '_pattern(string): string': chargePattern,
  '_unknown(): bool': () => {
    throw SKIPPED;
  },
  'Inputs._present(int): bool': ({ reader }: Inputs, input: bigint) => reader.has(Number(input)),
  'Inputs._anyPresent(list<int>): bool': ({ reader }: Inputs, inputs: bigint[]) =>
    inputs.some((input) => reader.has(Number(input))),
  'Inputs._leftOut(int): bool': ({ reader }: Inputs, input: bigint) =>
    reader.isLeftOut(Number(input)),
};
for (const [signature, run] of Object.entries(internals)) cel.registerFunction(signature, run);
for (const type of INPUT_TYPES) {
  cel.registerFunction(`Inputs._read_${type}(int): ${type}`, ({ reader }: Inputs, input: bigint) =>
    reader.read(Number(input)),
  );
}

// To choose an overload at run time, the library names a value's type to its full depth and keeps
// each name for ever, so nested records could fill the heap. No overload here needs more than the
// outermost type. The library shows its evaluator only to functions, as `this`.
cel.registerFunction('_shallowTypes(): bool', function (this: Record<string, unknown>) {
  this.debugTypeDeep = this.debugType;
  return true;
});
cel.evaluate('_shallowTypes()');

/** The name under which the library knows a function of the rule language, if it does. */
export function registeredName(name: string): string | undefined {
  if (!functionNames.has(name)) return undefined;
  const ours = `_${name.replace('.', '_')}`;
  return registered.has(ours) ? ours : name;
}

const witnesses = new Map<string, string>();

/** The name of a variable that has this type. */
function witness(type: string): string {
  if (type === 'null') return type;
  if (!witnesses.has(type)) {
    cel.registerVariable(`witness${witnesses.size}`, type);
    witnesses.set(type, `witness${witnesses.size}`);
  }
  return witnesses.get(type)!;
}

/** Asks the library's checker for the type of one operation on operands of the given types. */
export function resultType(
  operandTypes: readonly string[],
  write: (operands: string[]) => string,
): string | undefined {
  const { type } = cel.check(write(operandTypes.map(witness)));
  // An empty literal has a placeholder for its element type.
  return type?.replace(/\b[A-Z]\b/g, 'dyn').replace(/^(list|map)<dyn(, dyn)?>$/, '$1');
}
