/**
 * Parses and type-checks a CEL expression. Each constant path into the record, such as `a.b`,
 * becomes one numbered input, so that only those parts of a record are ever decoded.
 */
import type { ASTNode } from '@marcbachmann/cel-js';
import { didYouMean } from '../did-you-mean.ts';
import { blameFieldName, selectionOf, unknownVariable } from './advice.ts';
import { asLinearUniqueness, searchOfList } from './check-lists.ts';
import { asDouble } from './exact-numbers.ts';
import { ExpressionError, literal } from './expr.ts';
import type { Expr, KafkaProperty } from './expr.ts';
import { promoteInts, typedCall, typedLiteral, typedOperation } from './operations.ts';
import { parse } from './parse.ts';
import { isInValue, ITEM, KEY, type Path } from './path.ts';
import { KAFKA_TYPES } from './scope.ts';
import type { Scope } from './scope.ts';

export const MAX_EXPRESSION_DEPTH = 250;

export const VALUE_IGNORED = 'reads the value, which schema.ignore leaves out';
const KEY_IS_TEXT = 'kafka.key is a string. To read its fields, set key.format to json';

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

/** The path of the items of a declared list, if the expression gives one. */
function itemsOf({ declaredAt }: Expr): Path | undefined {
  return declaredAt && [...declaredAt, ITEM];
}

/** A field that an expression names. `holder` has the list item that the field is in, if any. */
interface Selected {
  readonly path: Path;
  readonly input: number;
  readonly holder: Expr[];
}

class Checker {
  readonly #scope: Scope;
  /** The field that `it` stands for. */
  readonly #ownField: Path | undefined;
  readonly #locals: { name: string; expr: Expr }[] = [];
  #depth = 0;

  constructor(scope: Scope, ownField: Path | undefined) {
    this.#scope = scope;
    this.#ownField = ownField;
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
        if (node.args[0] === 'isNull') return this.#isNull(node.args[1], node.pos);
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

  #fieldPath(root: ASTNode, keys: string[]): Path | undefined {
    if (root.op !== 'id' || this.#local(root.args)) return undefined;
    const { layout, variables } = this.#scope;
    if (root.args === 'self') return keys;
    if (root.args === 'kafka' && Object.hasOwn(KAFKA_TYPES, keys[0] ?? '')) {
      // The bare key stays a string, unless the rule declares a type for it.
      const isTyped = keys.length > 1 || this.#scope.declaration([KEY]) !== undefined;
      const isInKey = layout.readsKey && keys[0] === 'key' && isTyped;
      return isInKey ? [KEY, ...keys.slice(1)] : undefined;
    }
    if (variables.has(root.args)) return [...layout.root, root.args, ...keys];
    return root.args === 'it' && this.#ownField ? [...this.#ownField, ...keys] : undefined;
  }

  /**
   * Finds the field that a selection names. If it names none, returns the expression at its root,
   * and the keys that remain to be selected from that.
   */
  #select(node: ASTNode): Selected | [Expr, string[]] {
    const { root, keys } = splitSelection(node);
    const path = this.#fieldPath(root, keys);
    if (path !== undefined) {
      this.#checkPath(path, node);
      return { path, input: this.#scope.field(path), holder: [] };
    }
    const [start, rest] = this.#start(root, keys);
    const isMap = start.declaredAt && this.#scope.declaration(start.declaredAt)?.type === 'map';
    if (!isMap || rest.length === 0) return [start, rest];
    const member = [...start.declaredAt, ...rest];
    this.#checkPath(member, node);
    return { path: member, input: this.#scope.itemMember(member), holder: [start] };
  }

  #selection(node: ASTNode): Expr {
    const selected = this.#select(node);
    if (Array.isArray(selected)) {
      const [start, rest] = selected;
      return rest.reduce((from, key) => this.#index(from, literal(key, 'string'), node), start);
    }
    const { path, input, holder } = selected;
    const type = this.#scope.typeOf(path);
    const declared = this.#scope.declaringField(input) !== undefined;
    const declaredAt = type.startsWith('list') ? path : undefined;
    return { kind: 'read', input, as: type, declared, type, args: holder, declaredAt };
  }

  #index(from: Expr, key: Expr, node: ASTNode): Expr {
    const item = typedOperation({ kind: 'operator', operator: '[]' }, [from, key], node.pos);
    return { ...item, declaredAt: itemsOf(from) };
  }

  #checkPath(path: Path, node: ASTNode): void {
    if (this.#scope.layout.ignoresValue && isInValue(path)) {
      throw new ExpressionError(VALUE_IGNORED, node.start);
    }
    for (const [steps, step] of path.entries()) {
      const parent = path.slice(0, steps);
      const type = this.#scope.declaration(parent)?.type ?? 'map';
      if (type === 'map' || step === ITEM) continue;
      const name = this.#scope.nameOf(parent);
      throw new ExpressionError(`${name} is a ${type}, which has no fields`, node.pos);
    }
  }

  /**
   * Resolves the root of a selection that is not a field of the record, such as `kafka.headers.id`.
   * Returns the root's expression, and the keys that remain to be selected from it.
   */
  #start(root: ASTNode, keys: string[]): [Expr, string[]] {
    if (root.op === '[]') {
      const [from, key] = root.args.map(this.check);
      return [this.#index(from!, key!, root), keys];
    }
    if (root.op !== 'id') return [this.check(root), keys];
    const name = root.args;
    const local = this.#local(name);
    if (local) return [local, keys];
    if (TYPE_NAMES.test(name)) return [{ kind: 'name', name, type: 'type', args: [] }, keys];
    if (name !== 'kafka') throw this.#unknownVariable(root);
    const [property = '', ...rest] = keys;
    if (!Object.hasOwn(KAFKA_TYPES, property)) {
      const hint = didYouMean(property, Object.keys(KAFKA_TYPES));
      throw new ExpressionError(
        `kafka has only key, headers, topic and timestamp${hint}`,
        root.pos,
      );
    }
    if (property === 'key' && rest.length > 0) throw new ExpressionError(KEY_IS_TEXT, root.pos);
    const type = KAFKA_TYPES[property as KafkaProperty];
    const input = this.#scope.kafka(property as KafkaProperty);
    return [{ kind: 'read', input, as: type, declared: false, type, args: [] }, rest];
  }

  #unknownVariable(node: ASTNode): ExpressionError {
    const locals = this.#locals.map(({ name }) => name);
    return unknownVariable(node, locals, this.#scope, this.#ownField);
  }

  #has(node: ASTNode): Expr {
    const { root } = this.#scope.layout;
    // Under a root, `has(self.id)` would test another field, so the bare name has to do.
    const isBareField = (root.length > 0 || this.#scope.ownFieldMayBeAbsent) && this.#isField(node);
    if (isBareField || splitSelection(node).keys.length > 0) return this.#presence(node);
    const example = selectionOf([...root, node.op === 'id' ? node.args : 'Name']);
    throw new ExpressionError(`has() needs a field selection, such as has(${example})`, node.pos);
  }

  #isNull(args: ASTNode[], offset: number): Expr {
    const selected = args.length === 1 ? this.#select(args[0]!) : undefined;
    if (selected === undefined || Array.isArray(selected)) {
      throw new ExpressionError('isNull() needs one field, such as isNull(self.Name)', offset);
    }
    return { kind: 'isNull', input: selected.input, type: 'bool', args: selected.holder };
  }

  #presence(node: ASTNode): Expr {
    const selected = this.#select(node);
    if (!Array.isArray(selected)) {
      return { kind: 'present', input: selected.input, type: 'bool', args: selected.holder };
    }
    const [start, rest] = selected;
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
        const { variable, body } = this.#body(args[0]!, value, [args[2]!]);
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
    const each = { type: item?.[1] ?? item?.[2] ?? 'dyn', declaredAt: itemsOf(range) };
    const { variable, body } = this.#body(declaration!, each, nodes);
    if ((name !== 'map' || body.length === 2) && !/^(bool|dyn)$/.test(body[0]!.type)) {
      throw new ExpressionError(`${name}() needs a condition, not ${body[0]!.type}`, nodes[0]!.pos);
    }
    // The type system has no nested lists of decimals, so a body that gives a list of decimals is
    // converted to give a list of doubles.
    const steps = body.map((step) => (step.type === 'decimal' ? step : asDouble(step)));
    const loop = typedOperation({ kind: 'macro', name, variable }, [range, ...steps], receiver.pos);
    if (name === 'filter') return { ...loop, declaredAt: range.declaredAt };
    return asLinearUniqueness(loop) ?? loop;
  }

  #body(
    declaration: ASTNode,
    { type, declaredAt }: Pick<Expr, 'type' | 'declaredAt'>,
    nodes: ASTNode[],
  ): { variable: string; body: Expr[] } {
    const variable = `local${this.#locals.length}`;
    const expr: Expr = { kind: 'name', name: variable, type, declaredAt, args: [] };
    this.#locals.push({ name: declaration.args as string, expr });
    const body = nodes.map(this.check);
    this.#locals.pop();
    return { variable, body };
  }
}

/**
 * Parses and type-checks an expression, and adds what it reads to the scope's inputs. Throws an
 * ExpressionError if the expression is not valid. `ownField` is the field whose rule it is.
 */
export function checkExpression(source: string, scope: Scope, ownField?: Path): Expr {
  try {
    return new Checker(scope, ownField).check(parse(source));
  } catch (error) {
    throw error instanceof ExpressionError ? blameFieldName(error, source, scope) : error;
  }
}
