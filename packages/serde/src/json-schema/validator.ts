/** Checks a record against a graph of subschemas, within a budget. */
import type { ValidateFunction } from 'ajv';
import { createAjv, type Hook } from './ajv.ts';
import { AjvSchemaWriter } from './ajv-schema.ts';
import { assertionsOf } from './assertions.ts';
import { charge, OverBudget, startBudget } from './budget.ts';
import { LongNumbers } from './exact-numbers.ts';
import { describeFault, type Broken, type Fault } from './faults.ts';
import type { Graph } from './graph.ts';
import { hasRepeatedKey, isObject, parseJson, type Json } from './json-value.ts';
import type { Subschema } from './subschema.ts';
import { restOfItemsFits, restOfPropertiesFits, triedByUnevaluated } from './unevaluated.ts';

const UNITS_PER_RECORD = 250_000;
const UNITS_PER_BYTE = 64;
const UNITS_PER_CALL = 4;
/** Priced for the memory that a kept result takes. */
const UNITS_PER_KEPT_RESULT = 100;
/** One call for each level of the deepest record, and some to spare. */
const MAX_CALL_DEPTH = 1100;

const UNEVALUATED_PROPERTY: Broken = {
  keyword: 'unevaluatedProperties',
  problem: 'has a further property that the schema does not allow',
};
const UNEVALUATED_ITEM: Broken = {
  keyword: 'unevaluatedItems',
  problem: 'has a further item that the schema does not allow',
};

/** What is known of the record that is being checked. */
class Run {
  readonly numbers = new LongNumbers();
  depth = 0;
  /** The unevaluated keywords check alternatives again, which would double the work at each level. */
  unevaluated: Map<Subschema, Map<Json, Broken | undefined>> | undefined;
}

export class Validator {
  readonly #root: Subschema;
  readonly #functions = new Map<Subschema, ValidateFunction>();
  #run = new Run();

  constructor({ root, all }: Graph) {
    this.#root = root;
    const writer = new AjvSchemaWriter({
      call: (subschema) => (value) => this.#call(subschema, value),
      assert: (subschema) => this.#assertionHook(subschema),
    });
    const ajv = createAjv(writer.hooks, writer.patterns);
    for (const [subschema, written] of writer.writeFunctions([root, ...triedByUnevaluated(all)])) {
      this.#functions.set(subschema, ajv.compile(written));
    }
  }

  findFault(bytes: Buffer, start: number, end: number): string | undefined {
    try {
      const parsed = parseJson(bytes, start, end, this.#run.numbers);
      // Consumers disagree on which of the two values counts.
      if (hasRepeatedKey(parsed)) return 'an object in it holds a key twice';
      startBudget(UNITS_PER_RECORD + UNITS_PER_BYTE * (end - start));
      const fault = this.#call(this.#root, parsed.value);
      return fault && describeFault(fault);
    } catch (error) {
      if (error instanceof OverBudget) return 'checking it takes more work than its size allows';
      if (error instanceof RangeError) return "the schema's $refs nest too deeply, or never end";
      throw error;
    } finally {
      this.#run = new Run();
    }
  }

  #call(subschema: Subschema, value: Json): Fault | undefined {
    charge(UNITS_PER_CALL);
    // A stack that runs out sooner throws the same kind of error.
    if (++this.#run.depth > MAX_CALL_DEPTH) throw new RangeError();
    const validate = this.#functions.get(subschema)!;
    const isValid = validate(value);
    this.#run.depth--;
    if (isValid) return undefined;
    // The errors before the last are those of the alternatives that were tried.
    const fault = validate.errors!.at(-1);
    validate.errors = null;
    return fault;
  }

  #assertionHook(subschema: Subschema): Hook | undefined {
    const assertions = [...assertionsOf(subschema)];
    const hasUnevaluated = subschema.unevaluatedProperties ?? subschema.unevaluatedItems;
    if (assertions.length === 0 && !hasUnevaluated) return undefined;
    return (value) => {
      charge(assertions.length);
      for (const assertion of assertions) {
        if (!assertion.holds(value, this.#run.numbers)) return assertion;
      }
      return hasUnevaluated && this.#checkUnevaluated(subschema, value);
    };
  }

  #checkUnevaluated(subschema: Subschema, value: Json): Broken | undefined {
    if (typeof value !== 'object') return undefined;
    const kept = (this.#run.unevaluated ??= new Map<Subschema, Map<Json, Broken | undefined>>());
    const results = kept.get(subschema) ?? new Map<Json, Broken | undefined>();
    kept.set(subschema, results);
    if (results.has(value)) return results.get(value);

    charge(UNITS_PER_KEPT_RESULT);
    const fits = (other: Subschema, part: Json): boolean => this.#call(other, part) === undefined;
    let broken: Broken | undefined;
    if (isObject(value) && subschema.unevaluatedProperties) {
      if (!restOfPropertiesFits(subschema, value, fits)) broken = UNEVALUATED_PROPERTY;
    } else if (Array.isArray(value) && subschema.unevaluatedItems) {
      if (!restOfItemsFits(subschema, value, fits)) broken = UNEVALUATED_ITEM;
    }
    results.set(value, broken);
    return broken;
  }
}
