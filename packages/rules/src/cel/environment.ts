/**
 * Sets up the CEL library once, for all rules. The library does not let a function be replaced, so
 * ours are registered with a leading underscore, and calls are renamed to match. The text of a rule
 * cannot call an underscored name.
 */
import { Environment } from '@marcbachmann/cel-js';
import { chargeLoop, chargeMemory, chargePass, chargeIfList, chargeIfText } from './budget.ts';
import { SKIPPED } from './failure.ts';
import { decimalFunctions } from './functions/decimals.ts';
import { LIST_FUNCTIONS } from './functions/lists.ts';
import { hasPath, mapOf } from './functions/maps.ts';
import { divide, inRange, registerNumbers } from './functions/numbers.ts';
import { registerReferenceLists, type ReferenceList } from './functions/reference-lists.ts';
import { registerStrings } from './functions/strings.ts';
import { registerTime } from './functions/time.ts';
import { chargePattern } from './regex.ts';
import { registerUnknown } from './unknown.ts';

/** Gives an expression the values that it reads from a record, by their numbers in `Scope`. */
export interface InputReader {
  read(input: number): unknown;
  has(input: number): boolean;
  /** Whether the record holds the field's key, with the value null. */
  isNull(input: number): boolean;
  /**
   * Whether a field is absent while its declared parents are valid: each of them is a map, or is
   * optional and absent.
   */
  isPlainlyAbsent(input: number): boolean;
}

/** Wraps an InputReader for the CEL library, which tells types apart by their constructor. */
export class Inputs {
  readonly reader: InputReader;
  /** The reference lists that the expression searches, by their numbers. */
  readonly lists: readonly ReferenceList[];

  constructor(reader: InputReader, lists: readonly ReferenceList[] = []) {
    this.reader = reader;
    this.lists = lists;
  }
}

/** An item of a list whose items are declared maps. `inputs` reads its fields with their types. */
export type DeclaredItem = Map<string, unknown> & { inputs: Inputs };

export const cel = new Environment({
  homogeneousAggregateLiterals: false,
  // The rule's schema already limits an expression's size. These limits leave room for the cost
  // accounting that write-cel.ts adds.
  limits: { maxDepth: 4000, maxListElements: 4096, maxMapEntries: 4096 },
});

registerTime(cel);
registerNumbers(cel);
registerStrings(cel);

/**
 * The CEL library's functions that rules may not call. They are not standard CEL, and their work
 * would not be charged to the cost budget.
 */
const NOT_CEL = /^(json|hex|base64|at|hasValue|value|none|of|or|orValue|bind)$/;

/** The functions that the type checker replaces with internal ones. */
const TYPED_BY_US = ['decimal', 'sum', 'unique', 'distinct'];

const registered = new Set(cel.getDefinitions().functions.map(({ name }) => name));

/** The functions that rules may call. Those that are registered below this line are internal. */
export const functionNames: ReadonlySet<string> = new Set(
  [...registered, ...TYPED_BY_US]
    .filter((name) => !NOT_CEL.test(name))
    .map((name) => name.replace(/^_/, '').replace(/^(math|strings)_/, '$1.')),
);

registerUnknown(cel);
registerReferenceLists(cel);
cel.registerType('Inputs', Inputs).registerVariable('inputs', 'Inputs');
const internals = {
  ...decimalFunctions(cel),
  ...LIST_FUNCTIONS,
  '_inputsOf(dyn): Inputs': (item: DeclaredItem) => item.inputs,
  '_has(dyn, list<string>): bool': hasPath,
  '_mapOf(list<K>, list<V>): map<K, V>': mapOf,
  '_divide(dyn, dyn): dyn': divide,
  '_inRange(T): T': inRange,
  '_chargePass(T): T': chargePass,
  '_chargeIfText(T): T': chargeIfText,
  '_chargeIfList(T): T': chargeIfList,
  '_chargeMemory(T): T': chargeMemory,
  '_loop(T, int): T': chargeLoop,
  '_pattern(string): string': chargePattern,
  '_unknown(): bool': () => {
    throw SKIPPED;
  },
  'Inputs._list(int): referenceList': ({ lists }: Inputs, number: bigint) => lists[Number(number)],
  'Inputs._present(int): bool': ({ reader }: Inputs, input: bigint) => reader.has(Number(input)),
  'Inputs._isNull(int): bool': ({ reader }: Inputs, input: bigint) => reader.isNull(Number(input)),
  'Inputs._anyPresent(list<int>): bool': ({ reader }: Inputs, inputs: bigint[]) =>
    inputs.some((input) => reader.has(Number(input))),
  'Inputs._plainlyAbsent(int): bool': ({ reader }: Inputs, input: bigint) =>
    reader.isPlainlyAbsent(Number(input)),
};
for (const [signature, run] of Object.entries(internals)) cel.registerFunction(signature, run);

// To choose an overload at run time, the library builds the name of a value's type to its full
// depth, and caches each name for ever. Nested records could fill the heap that way. Our overloads
// need only the outermost type, so this patches the library's evaluator, which is reachable only as
// `this` in a function. The patch is why package.json pins the library to an exact version.
cel.registerFunction('_shallowTypes(): bool', function (this: Record<string, unknown>) {
  this.debugTypeDeep = this.debugType;
  return true;
});
cel.evaluate('_shallowTypes()');

/**
 * Returns the name under which a function is registered with the CEL library, such as `_math_abs`
 * for `math.abs`. Returns undefined if rules may not call the function.
 */
export function registeredName(name: string): string | undefined {
  if (!functionNames.has(name)) return undefined;
  const ours = `_${name.replace('.', '_')}`;
  return registered.has(ours) ? ours : name;
}

const readersByType = new Map<string, string>();

/** Returns the name of the method of `Inputs` that reads an input of this type. */
export function readerOfType(type: string): string {
  if (!readersByType.has(type)) {
    const name = `_read${readersByType.size}`;
    cel.registerFunction(`Inputs.${name}(int): ${type}`, ({ reader }: Inputs, input: bigint) =>
      reader.read(Number(input)),
    );
    readersByType.set(type, name);
  }
  return readersByType.get(type)!;
}

const variablesByType = new Map<string, string>();

/** Returns the name of a variable of this type, to stand for an operand in a type check. */
function variableOfType(type: string): string {
  if (type === 'null') return type;
  if (!variablesByType.has(type)) {
    cel.registerVariable(`ofType${variablesByType.size}`, type);
    variablesByType.set(type, `ofType${variablesByType.size}`);
  }
  return variablesByType.get(type)!;
}

/** Asks the library's checker for the type of one operation on operands of the given types. */
export function resultType(
  operandTypes: readonly string[],
  write: (operands: string[]) => string,
): string | undefined {
  const { type } = cel.check(write(operandTypes.map(variableOfType)));
  // The library writes a letter such as T for the element type of an empty list or map.
  return type?.replace(/\b[A-Z]\b/g, 'dyn').replace(/^(list|map)<dyn(, dyn)?>$/, '$1');
}
