/** One `--set FIELD=EXPR` or `--unset FIELD`. */
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { compileValueExpression, pathInRule, splitPath } from '@kafka-gatekeeper/rules';
import type { Problem, ValueExpression } from '@kafka-gatekeeper/rules';
import { EditError, ExactNumber, type Json, type ValueType } from '@kafka-gatekeeper/serde';
import type { Candidate, FailedCheck } from './candidate.ts';
import { valueAt, withIndexSteps, type JsonPath } from './json-paths.ts';
import type { LoadedRules } from './rules.ts';
import { viewOf } from './triage.ts';

/** Mistakes that no letter's types can explain. */
const ALWAYS_WRONG = /^(syntax error|unknown (variable|function))/;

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
  /** Whether a rule declares the field, and the value that it has now breaks none of its checks. */
  readonly overwritesValid: boolean;
}

function typeOf(value: Json): ValueType {
  if (value instanceof ExactNumber) return /^-?\d{1,18}$/.test(value.text) ? 'int' : 'decimal';
  if (value instanceof Map) return 'map';
  if (Array.isArray(value)) return 'list';
  return typeof value === 'boolean' ? 'bool' : 'string';
}

/** Undefined for a path through every item of a list, or into the key. */
function keysIn(rule: GatekeeperRule, name: string): string[] | undefined {
  const path = pathInRule(rule, name);
  return path.every((step) => typeof step === 'string') ? [...path] : undefined;
}

/** A rule cannot read a field of the wrong type, so here such a field has the type that it holds. */
function withActualTypes(rule: GatekeeperRule, { json, violations }: BrokenLetter): GatekeeperRule {
  const ruleName = qualifiedName(rule.metadata);
  const mistyped = violations.filter((each) => each.rule === ruleName && each.reason === 'type');
  const fields = rule.spec.fields.map((field) => {
    const { name } = field;
    const keys = mistyped.some(({ check }) => check === name) ? keysIn(rule, name) : undefined;
    const held = keys && valueAt(json, keys);
    return held === undefined ? field : { name, type: typeOf(held), optional: field.optional };
  });
  return { ...rule, spec: { ...rule.spec, fields } };
}

export class Assignment {
  readonly #flag: string;
  readonly #field: string;
  readonly #expression: string | undefined;
  readonly #loaded: LoadedRules;
  readonly #compiled = new Map<string, ValueExpression | Problem>();

  /** Throws if it could be right for no letter. Without an expression, it removes the field. */
  constructor(field: string, expression: string | undefined, loaded: LoadedRules) {
    this.#flag = `${expression === undefined ? '--unset' : '--set'} ${field}`;
    this.#field = field;
    this.#expression = expression;
    this.#loaded = loaded;
    const steps = splitPath(field);
    if (steps.includes('') || field === 'self') this.#refuse('expected the name of a field');
    if (steps.some((step) => typeof step !== 'string'))
      this.#refuse('name one item, as in items[0].price, or set the whole list');
    if (steps[0] === 'kafka') this.#refuse("only a record's value can be repaired");
    if (expression === undefined) return;
    const results = loaded.rules.rules.map((rule) => this.#compile(rule));
    const messages = results.map((result) => (typeof result === 'function' ? '' : result.message));
    if (messages.length > 0 && messages.every((message) => ALWAYS_WRONG.test(message))) {
      const hint = /^\w+$/.test(expression) ? `. For text, write '${field}="${expression}"'` : '';
      this.#refuse(messages[0]! + hint);
    }
  }

  /** Returns undefined if there is nothing to remove. */
  changeFor(broken: BrokenLetter): Change | undefined {
    const { json, violations, rules } = broken;
    const declaring = rules.find(({ spec }) =>
      spec.fields.some(({ name }) => name === this.#field),
    );
    const failed = rules.find(({ metadata }) => qualifiedName(metadata) === violations[0]?.rule);
    const rule = declaring ?? failed ?? rules[0];
    if (rule === undefined)
      throw new EditError(`${this.#flag}: no rule matches the letter's topic`);
    const path = withIndexSteps(keysIn(rule, this.#field)!);
    const isThere = valueAt(json, path) !== undefined;
    if (this.#expression === undefined && !isThere) return undefined;
    const value = this.#expression === undefined ? undefined : this.#evaluate(rule, broken);
    const isValid =
      declaring !== undefined && violations.every(({ check }) => check !== this.#field);
    return { flag: this.#flag, path, value, overwritesValid: isThere && isValid };
  }

  #evaluate(rule: GatekeeperRule, broken: BrokenLetter): Json {
    const compiled = this.#compile(withActualTypes(rule, broken));
    try {
      if (typeof compiled !== 'function') throw new EditError(compiled.message);
      return compiled(viewOf(broken.letter), broken.letter.original.topic);
    } catch (error) {
      throw error instanceof EditError ? new EditError(`${this.#flag}: ${error.message}`) : error;
    }
  }

  #compile(rule: GatekeeperRule): ValueExpression | Problem {
    const key = JSON.stringify([
      qualifiedName(rule.metadata),
      rule.spec.fields.map(({ type }) => type),
    ]);
    if (!this.#compiled.has(key)) {
      const source = { text: this.#expression!, own: pathInRule(rule, this.#field) };
      const { registry } = this.#loaded;
      this.#compiled.set(key, compileValueExpression(rule, source, { registry }));
    }
    return this.#compiled.get(key)!;
  }

  #refuse(cause: string): never {
    throw new Error(`${this.#flag}: ${cause}`);
  }
}
