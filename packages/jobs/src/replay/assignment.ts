/** One `--set FIELD=EXPR` or `--unset FIELD`. */
import { qualifiedName, type Field, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { compileValueExpression, joinPath, pathInRule, splitPath } from '@kafka-gatekeeper/rules';
import type { Problem, Results, ValueExpression } from '@kafka-gatekeeper/rules';
import { EditError, ExactNumber, spelledLike, spellingFrom } from '@kafka-gatekeeper/serde';
import type { Json, ValueType } from '@kafka-gatekeeper/serde';
import type { Candidate, FailedCheck } from './candidate.ts';
import { forEveryItem, inItem, placesIn, valueAt, withIndexSteps } from './json-paths.ts';
import type { JsonPath } from './json-paths.ts';
import type { LoadedRules } from './rules.ts';
import { viewOf } from './triage.ts';
import { whyUnknown } from './unknown-field.ts';

/** Mistakes that no letter's types can explain. */
const ALWAYS_WRONG = /^(syntax error|unknown (variable|function|list))/;

export interface BrokenLetter {
  readonly letter: Candidate;
  readonly json: Json;
  /** What today's rules find wrong with it. */
  readonly violations: readonly FailedCheck[];
  readonly rules: readonly GatekeeperRule[];
}

export interface Change {
  readonly flag: string;
  readonly path: JsonPath;
  readonly value: Json | undefined;
  /** The field's name in the rule, if a rule declares it and the letter has a value for it. */
  readonly overwrites: string | undefined;
  /** Why the field looks misspelt, if it does. */
  readonly doubt: string | undefined;
}

function typeOf(value: Json): ValueType {
  if (value instanceof ExactNumber) return /^-?\d{1,18}$/.test(value.text) ? 'int' : 'decimal';
  if (value instanceof Map) return 'map';
  if (Array.isArray(value)) return 'list';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

/**
 * A rule cannot read a field of the wrong type, so here such a field has the type that it holds.
 * Inside lists, that is the type in the item at `indexes`.
 */
function withActualTypes(
  rule: GatekeeperRule,
  { json, violations }: BrokenLetter,
  indexes: readonly number[],
): Field[] {
  const ruleName = qualifiedName(rule.metadata);
  const mistyped = violations.filter((each) => each.rule === ruleName && each.reason === 'type');
  return rule.spec.fields.map((field) => {
    const { name, optional } = field;
    if (!mistyped.some(({ check }) => check === name)) return field;
    const left = [...indexes];
    const path = pathInRule(rule, name).map((step) =>
      typeof step === 'string' ? step : (left.shift() ?? 0),
    );
    const held = valueAt(json, path);
    return held === undefined ? field : { name, type: typeOf(held), optional };
  });
}

export class Assignment {
  readonly #flag: string;
  readonly #field: string;
  /** The field as a rule would name it: `items[].price` for `items[2].price`. */
  readonly #name: string;
  readonly #expression: string | undefined;
  readonly #loaded: LoadedRules;
  readonly #compiled = new Map<string, ValueExpression | Problem>();

  /** Throws if it could be right for no letter. Without an expression, it removes the field. */
  constructor(field: string, expression: string | undefined, loaded: LoadedRules) {
    const steps = splitPath(field);
    this.#flag = `${expression === undefined ? '--unset' : '--set'} ${field}`;
    this.#field = field;
    this.#name = joinPath(forEveryItem(withIndexSteps(steps)));
    this.#expression = expression;
    this.#loaded = loaded;
    if (steps.includes('') || field === 'self') this.#refuse('expected the name of a field');
    if (steps[0] === 'kafka')
      this.#refuse('to change a key or a header, use dead-letters export and replay --from');
    if (expression === undefined) return;
    const results = loaded.rules.rules.map((rule) => this.#compile(rule, rule.spec.fields));
    const messages = results.map((result) => ('message' in result ? result.message : ''));
    if (messages.length > 0 && messages.every((message) => ALWAYS_WRONG.test(message))) {
      const message = messages[0]!;
      if (!/^\w+$/.test(expression)) this.#refuse(message);
      const sentence = message.endsWith('?') ? message : `${message}.`;
      this.#refuse(`${sentence} For text, write '${field}="${expression}"'`);
    }
  }

  /** One change for each place that the field stands for. Throws an EditError. */
  changesFor(broken: BrokenLetter): Change[] {
    try {
      return this.#changesFor(broken);
    } catch (error) {
      throw error instanceof EditError ? new EditError(`${this.#flag}: ${error.message}`) : error;
    }
  }

  #changesFor(broken: BrokenLetter): Change[] {
    const { json, violations, rules } = broken;
    const declaring = rules.find((rule) => this.#declarationIn(rule));
    const failed = rules.find(({ metadata }) => qualifiedName(metadata) === violations[0]?.rule);
    const rule = declaring ?? failed ?? rules[0];
    if (rule === undefined) throw new EditError("no rule matches the letter's topic");
    const declared = this.#declarationIn(rule);
    const evaluate = this.#evaluatorFor(rule, broken);
    // A number that the rule accepts in a string, or with its zeros, is written back that way.
    const keepsSpelling =
      ['int', 'double', 'decimal'].includes(declared?.type ?? '') &&
      !violations.some(({ check, reason }) => check === declared?.name && reason === 'type');

    const pattern = withIndexSteps(pathInRule(rule, this.#field));
    const doubt = declared ? undefined : whyUnknown(pattern, json, rules);
    return placesIn(json, pattern).map((path) => {
      const old = valueAt(json, path);
      const result = this.#expression === undefined ? undefined : evaluate(path);
      const value = result !== undefined && keepsSpelling ? spelledLike(old, result) : result;
      const overwrites = old === undefined ? undefined : declared?.name;
      return { flag: this.#flag, path, value, overwrites, doubt };
    });
  }

  #declarationIn({ spec }: GatekeeperRule): Field | undefined {
    return spec.fields.find(({ name }) => joinPath(splitPath(name)) === this.#name);
  }

  /** An expression runs on all items in one pass, and again only for items of another type. */
  #evaluatorFor(rule: GatekeeperRule, broken: BrokenLetter): (path: JsonPath) => Json {
    const { letter, json } = broken;
    const passes = new Map<ValueExpression, Results>();
    return (path) => {
      const indexes = path.filter((step) => typeof step === 'number');
      const compiled = this.#compile(rule, withActualTypes(rule, broken, indexes));
      if ('message' in compiled) throw new EditError(compiled.message);
      if (!passes.has(compiled))
        passes.set(compiled, compiled.evaluate(viewOf(letter), letter.original.topic));
      const read = compiled.reads.flatMap((each) => placesIn(json, inItem(each, path)));
      const spell = spellingFrom(read.map((place) => valueAt(json, place)));
      return passes.get(compiled)!(indexes, spell);
    };
  }

  #compile(rule: GatekeeperRule, fields: Field[]): ValueExpression | Problem {
    const key = JSON.stringify([qualifiedName(rule.metadata), fields.map(({ type }) => type)]);
    if (!this.#compiled.has(key)) {
      const source = { text: this.#expression!, own: pathInRule(rule, this.#name), fields };
      const { registry } = this.#loaded;
      this.#compiled.set(key, compileValueExpression(rule, source, { registry }));
    }
    return this.#compiled.get(key)!;
  }

  #refuse(cause: string): never {
    throw new Error(`${this.#flag}: ${cause}`);
  }
}
