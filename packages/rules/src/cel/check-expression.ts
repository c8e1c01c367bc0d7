/**
 * Parses and type-checks a CEL expression. Each constant path into the record, such as `a.b`,
 * becomes one numbered input, so that only those parts of a record are ever decoded.
 */
import { ParseError } from '@marcbachmann/cel-js';
import type { ASTNode } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { fitsInt64 } from '@kafka-gatekeeper/serde';
import { didYouMean } from '../did-you-mean.ts';
import { ONLY_SEARCHED, searchOfList } from './check-lists.ts';
import { cel } from './environment.ts';
import { asDouble } from './exact-numbers.ts';
import { ExpressionError, literal } from './expr.ts';
import type { Expr, KafkaProperty } from './expr.ts';
import { NO_CLOCK, promoteInts, typedOperation, typedCall } from './operations.ts';
import { KAFKA_TYPES } from './scope.ts';
import type { Scope } from './scope.ts';

export const MAX_EXPRESSION_DEPTH = 250;

const TYPE_NAMES = /^(int|uint|double|bool|string|bytes|list|map|type|null_type)$/;
const NAMESPACES = new Set(['math', 'strings', 'cel']);
const LOOP_ARITIES = new Set(['all/2', 'exists/2', 'exists_one/2', 'filter/2', 'map/2', 'map/3']);

/** Splits `a.b["c"]` into its root `a` and the keys `b` and `c`. */
function splitSelection(node: ASTNode): { root: ASTNode; keys: string[] } {
  const keys: string[] = [];
  while (node.op === '.' || node.op === '[]') {
    const step = node.args[1];
    const isLiteral = typeof step !== 'string' && step.op === 'value';
    const key = isLiteral ? step.args : step;
    if (typeof key !== 'string') break;
    keys.unshift(key);
    node = node.args[0];
  }
  return { root: node, keys };
}

function typedLiteral(value: unknown, offset: number): Expr {
  if (typeof value === 'bigint') {
    if (!fitsInt64(value)) throw new ExpressionError(`${value} does not fit an int`, offset);
    return literal(value, 'int');
  }
  if (value instanceof UnsignedInt) return literal(value, 'uint');
  if (value instanceof Uint8Array) return literal(value, 'bytes');
  if (typeof value === 'number') return literal(value, 'double');
  if (value === null) return literal(value, 'null');
  return literal(value, typeof value === 'string' ? 'string' : 'bool');
}

class Checker {
  readonly #scope: Scope;
  readonly #locals: { name: string; expr: Expr }[] = [];
  #depth = 0;

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  check = (node: ASTNode): Expr => {
    if (++this.#depth > MAX_EXPRESSION_DEPTH) {
      throw new ExpressionError(`nested deeper than ${MAX_EXPRESSION_DEPTH} levels`, node.pos);
    }
    const expr = this.#node(node);
    this.#depth--;
    return expr;
  };

  #node(node: ASTNode): Expr {
    switch (node.op) {
      case 'value':
        return this.#literal(node, node.args);
      case 'id':
      case '.':
      case '[]':
        return this.#selection(node);
      case 'list':
        return typedOperation({ kind: 'list' }, node.args.map(this.check), node.pos);
      case 'map':
        return typedOperation({ kind: 'map' }, node.args.flat().map(this.check), node.pos);
      case 'call':
        if (node.args[0] === 'has' && node.args[1].length === 1) return this.#has(node.args[1][0]!);
        return typedCall(node.args[0], false, node.args[1].map(this.check), node.pos);
      case 'rcall':
        return this.#method(...node.args);
      case '-_':
        if (node.args.op === 'value' && /^(number|bigint)$/.test(typeof node.args.args)) {
          return this.#literal(node, -(node.args.args as number));
        }
        return this.#operator('-', [node.args], node.pos);
      case '!_':
        return this.#operator('!', [node.args], node.pos);
      default:
        return this.#operator(node.op, node.args as ASTNode[], node.pos);
    }
  }

  #literal(node: ASTNode, value: unknown): Expr {
    const expr = typedLiteral(value, node.pos);
    if (expr.kind !== 'literal' || expr.type !== 'double') return expr;
    const text = node.input.slice(node.start, node.end);
    return Number(text) === value ? { ...expr, text } : expr;
  }

  #operator(operator: string, nodes: ASTNode[], offset: number): Expr {
    const list = operator === 'in' ? this.#listName(nodes[1]!) : undefined;
    if (list !== undefined) {
      return searchOfList(this.check(nodes[0]!), list, this.#scope, nodes[1]!.start);
    }
    const other = nodes.filter((node) => node.op !== 'value' || node.args !== null);
    // Null and absent mean the same, so comparing a field with null tests whether it is present.
    if (
      (operator === '==' || operator === '!=') &&
      other.length === 1 &&
      this.#isField(other[0]!)
    ) {
      const present = this.#presence(other[0]!);
      return operator === '!='
        ? present
        : typedOperation({ kind: 'operator', operator: '!' }, [present], offset);
    }
    return typedOperation(
      { kind: 'operator', operator },
      promoteInts(nodes.map(this.check)),
      offset,
    );
  }

  /** The name in `lists.name`, unless a field or a macro's variable is itself called `lists`. */
  #listName(node: ASTNode): string | undefined {
    const { root, keys } = splitSelection(node);
    if (root.op !== 'id' || root.args !== 'lists' || keys.length !== 1) return undefined;
    return this.#local('lists') || this.#scope.variables.has('lists') ? undefined : keys[0];
  }

  #isField(node: ASTNode): boolean {
    const { root, keys } = splitSelection(node);
    return keys.length > 0 || this.#fieldPath(root, keys) !== undefined;
  }

  #local(name: string): Expr | undefined {
    return this.#locals.findLast((local) => local.name === name)?.expr;
  }

  #fieldPath(root: ASTNode, keys: string[]): string[] | undefined {
    if (root.op !== 'id' || this.#local(root.args)) return undefined;
    if (root.args === 'self') return keys;
    if (root.args === 'kafka' && Object.hasOwn(KAFKA_TYPES, keys[0] ?? '')) return undefined;
    return this.#scope.variables.has(root.args) ? [root.args, ...keys] : undefined;
  }

  #selection(node: ASTNode): Expr {
    const { root, keys } = splitSelection(node);
    const path = this.#fieldPath(root, keys);
    if (path !== undefined) {
      this.#checkParents(path, node);
      const type = this.#scope.declaredType(path) ?? (path.length === 0 ? 'map' : 'dyn');
      const input = this.#scope.field(path);
      const declared = this.#scope.declaringField(input) !== undefined;
      return { kind: 'read', input, as: type, declared, type, args: [] };
    }
    const index = { kind: 'operator', operator: '[]' } as const;
    const [start, rest] = this.#start(root, keys);
    return rest.reduce(
      (from, key) => typedOperation(index, [from, literal(key, 'string')], node.pos),
      start,
    );
  }

  #checkParents(path: string[], node: ASTNode): void {
    for (let steps = 1; steps < path.length; steps++) {
      const type = this.#scope.declaredType(path.slice(0, steps)) ?? 'map';
      if (type === 'map') continue;
      throw new ExpressionError(`${path[steps - 1]} is a ${type}, which has no fields`, node.pos);
    }
  }

  /**
   * Resolves the root of a selection that is not a field of the record, such as `kafka.headers.id`.
   * Returns the root's expression, and the keys that remain to be selected from it.
   */
  #start(root: ASTNode, keys: string[]): [Expr, string[]] {
    if (root.op === '[]') {
      return [
        typedOperation({ kind: 'operator', operator: '[]' }, root.args.map(this.check), root.pos),
        keys,
      ];
    }
    if (root.op !== 'id') return [this.check(root), keys];
    const name = root.args;
    const local = this.#local(name);
    if (local) return [local, keys];
    if (TYPE_NAMES.test(name)) return [{ kind: 'name', name, type: 'type', args: [] }, keys];
    if (name !== 'kafka') throw new ExpressionError(this.#unknownVariable(name), root.pos);
    const [property = '', ...rest] = keys;
    if (!Object.hasOwn(KAFKA_TYPES, property)) {
      const hint = didYouMean(property, Object.keys(KAFKA_TYPES));
      throw new ExpressionError(
        `kafka has only key, headers, topic and timestamp${hint}`,
        root.pos,
      );
    }
    const type = KAFKA_TYPES[property as KafkaProperty];
    const input = this.#scope.kafka(property as KafkaProperty);
    return [{ kind: 'read', input, as: type, declared: false, type, args: [] }, rest];
  }

  #unknownVariable(name: string): string {
    if (name === 'lists') return ONLY_SEARCHED;
    const known = [...this.#locals.map((local) => local.name), ...this.#scope.variables];
    const hint = name === 'now' ? NO_CLOCK : didYouMean(name, [...known, 'self', 'kafka']);
    return `unknown variable ${name}${hint || `. Declare it under fields, or write self.${name}`}`;
  }

  #has(node: ASTNode): Expr {
    if (splitSelection(node).keys.length > 0) return this.#presence(node);
    const example = node.op === 'id' ? node.args : 'Name';
    throw new ExpressionError(
      `has() needs a field selection, such as has(self.${example})`,
      node.pos,
    );
  }

  #presence(node: ASTNode): Expr {
    const { root, keys } = splitSelection(node);
    const path = this.#fieldPath(root, keys);
    if (path !== undefined) {
      this.#checkParents(path, node);
      return { kind: 'present', input: this.#scope.field(path), type: 'bool', args: [] };
    }
    const [start, rest] = this.#start(root, keys);
    if (start.kind === 'read' && rest.length === 0) {
      return { kind: 'present', input: start.input, type: 'bool', args: [] };
    }
    if (!/^(map|dyn)/.test(start.type)) {
      throw new ExpressionError(`a ${start.type} has no fields`, node.pos);
    }
    return { kind: 'has', path: rest, type: 'bool', args: [start] };
  }

  #method(name: string, receiver: ASTNode, args: ASTNode[]): Expr {
    if (receiver.op === 'id' && NAMESPACES.has(receiver.args) && !this.#local(receiver.args)) {
      const qualified = `${receiver.args}.${name}`;
      if (qualified === 'cel.bind' && args.length === 3) {
        const value = this.check(args[1]!);
        const { variable, body } = this.#body(args[0]!, value.type, [args[2]!]);
        return {
          kind: 'macro',
          name: qualified,
          variable,
          type: body[0]!.type,
          args: [value, ...body],
        };
      }
      if (!this.#scope.variables.has(receiver.args)) {
        return typedCall(qualified, false, args.map(this.check), receiver.pos);
      }
    }
    if (LOOP_ARITIES.has(`${name}/${args.length}`)) return this.#loop(name, receiver, args);
    return typedCall(name, true, [receiver, ...args].map(this.check), receiver.end + 1);
  }

  #loop(name: string, receiver: ASTNode, [declaration, ...nodes]: ASTNode[]): Expr {
    const range = this.check(receiver);
    if (!/^(list|map|dyn)/.test(range.type)) {
      throw new ExpressionError(`${name}() needs a list or a map, not ${range.type}`, receiver.pos);
    }
    const item = /^list<(.*)>$|^map<(\w+),/.exec(range.type);
    const { variable, body } = this.#body(declaration!, item?.[1] ?? item?.[2] ?? 'dyn', nodes);
    if ((name !== 'map' || body.length === 2) && !/^(bool|dyn)$/.test(body[0]!.type)) {
      throw new ExpressionError(`${name}() needs a condition, not ${body[0]!.type}`, nodes[0]!.pos);
    }
    // The type system has no nested lists of decimals, so a body that gives a list of decimals is
    // converted to give a list of doubles.
    const steps = body.map((step) => (step.type === 'decimal' ? step : asDouble(step)));
    return typedOperation({ kind: 'macro', name, variable }, [range, ...steps], receiver.pos);
  }

  #body(declaration: ASTNode, type: string, nodes: ASTNode[]): { variable: string; body: Expr[] } {
    const variable = `local${this.#locals.length}`;
    const expr: Expr = { kind: 'name', name: variable, type, args: [] };
    this.#locals.push({ name: declaration.args as string, expr });
    const body = nodes.map(this.check);
    this.#locals.pop();
    return { variable, body };
  }
}

function parse(source: string): ASTNode {
  try {
    return cel.parse(source).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw new ExpressionError('syntax error: too complex', 0);
    const offset = error.range?.start ?? 0;
    const reserved = /^Reserved identifier: (\w+)/.exec(error.summary)?.[1];
    let cause = reserved ? `${reserved} is a reserved word. Write self.${reserved}` : error.summary;
    if (source[offset] === '=') cause += '. To compare, write ==';
    throw new ExpressionError(
      `syntax error: ${cause.replace('EOF', 'the end of the expression')}`,
      offset,
    );
  }
}

/**
 * Parses and type-checks an expression, and adds what it reads to the scope's inputs. Throws an
 * ExpressionError if the expression is not valid.
 */
export function checkExpression(source: string, scope: Scope): Expr {
  return new Checker(scope).check(parse(source));
}
