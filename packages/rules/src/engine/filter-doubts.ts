/** Notices a condition that could match none of the records: it has a field's name or type wrong. */
import { isNumberText } from '@kafka-gatekeeper/serde';
import { descendants, isOperator, type Expr } from '../cel/expr.ts';
import { isInValue, type Path } from '../cel/path.ts';
import { Timestamp } from '../cel/time.ts';
import { nearestWord } from '../did-you-mean.ts';
import type { CompiledRule } from './compile-rule.ts';
import type { RecordInputs } from './record-inputs.ts';

interface Comparison {
  readonly operator: string;
  readonly literals: readonly unknown[];
}

interface Suspect {
  readonly input: number;
  readonly path: Path;
  readonly comparisons: Comparison[];
  /** The types that the records had here. Undefined until one has the field. */
  types?: Set<string>;
}

const MIRRORED: Record<string, string> = { '==': '==', '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

function typeOf(value: unknown): string | undefined {
  if (typeof value === 'string') return 'text';
  if (typeof value === 'number' || typeof value === 'bigint') return 'a number';
  if (typeof value === 'boolean') return 'a boolean';
  if (value instanceof Timestamp) return 'a timestamp';
  if (value instanceof Uint8Array) return 'bytes';
  if (value instanceof Map) return 'a map';
  return Array.isArray(value) ? 'a list' : undefined;
}

/** Spells a literal as one of another type, if it can be. */
function spelledAs(type: string, literal: unknown): string | undefined {
  const text = String(literal);
  if (type === 'text') return JSON.stringify(text);
  if (type === 'a timestamp' && typeof literal === 'string')
    return `timestamp(${JSON.stringify(text)})`;
  if (type === 'a number') return isNumberText(text) ? text : undefined;
  return type === 'a boolean' && /^(true|false)$/.test(text) ? text : undefined;
}

function comparisonOf(expr: Expr, input: number): Comparison | undefined {
  if (expr.kind !== 'operator' || !isOperator(expr, 'in', ...Object.keys(MIRRORED))) return;
  const side = expr.args.findIndex((arg) => arg.kind === 'read' && arg.input === input);
  const other = expr.args[1 - side];
  if (other === undefined || (expr.operator === 'in') !== (other.kind === 'list')) return;
  const items = other.kind === 'list' ? other.args : [other];
  const literals = items.map((item) => (item.kind === 'literal' ? item.value : undefined));
  if (literals.length === 0 || !literals.every(typeOf)) return;
  return { operator: side === 0 ? expr.operator : MIRRORED[expr.operator]!, literals };
}

function step(key: string): string {
  return /^[a-z_]\w*$/i.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

export class FilterDoubts {
  readonly #root: Path;
  /** A field leaves this set once a record shows that the condition reads it rightly. */
  readonly #suspects = new Set<Suspect>();

  constructor({ when, inputs, root }: CompiledRule) {
    this.#root = root;
    const parts = [...descendants(when!.expr)];
    for (const input of when!.inputs) {
      const field = inputs[input]!;
      // A condition that only asks whether a field is there has its answer.
      const isRead = parts.some((part) => part.kind === 'read' && part.input === input);
      if (!isRead || !('path' in field) || field.path.length === 0) continue;
      // The compiler has already checked the comparisons of a declared field.
      const compared = field.declared ? [] : parts;
      const comparisons = compared.flatMap((part) => comparisonOf(part, input) ?? []);
      this.#suspects.add({ input, path: field.path, comparisons });
    }
  }

  observe(inputs: RecordInputs): void {
    for (const suspect of this.#suspects) {
      const { input, comparisons } = suspect;
      if (inputs.isNull(input)) suspect.types ??= new Set();
      if (!inputs.has(input)) continue;
      const type = comparisons.length > 0 ? typeOf(inputs.valueOrFailure(input)) : undefined;
      const fits = ({ literals }: Comparison): boolean => literals.map(typeOf).includes(type);
      if (type === undefined || comparisons.some(fits)) this.#suspects.delete(suspect);
      else (suspect.types ??= new Set()).add(type);
    }
  }

  /** A sentence for each doubt. `sample` is a record's whole value, for the names of its fields. */
  describe(sample: unknown): string[] {
    return [...this.#suspects].flatMap(({ path, comparisons, types }) => {
      const name = this.#nameOf(path);
      if (types === undefined) {
        const hint = this.#nearest(path, sample);
        return `None of the records searched has the field ${name}.${hint}`;
      }
      const [type] = types;
      if (type === undefined) return [];
      const { operator, literals } = comparisons[0]!;
      const problem = `${name} is ${[...types].join(' or ')} in the records searched, but the condition compares it with ${typeOf(literals[0])}.`;
      const spelled = literals.map((literal) => spelledAs(type, literal));
      if (spelled.includes(undefined)) return problem;
      const operand = operator === 'in' ? `[${spelled.join(', ')}]` : spelled[0];
      return `${problem} Write ${name} ${operator} ${operand}`;
    });
  }

  #nameOf(path: Path): string {
    const [start, skipped] = isInValue(path) ? ['self', this.#root.length] : ['kafka.key', 1];
    return start + (path.slice(skipped) as string[]).map(step).join('');
  }

  #nearest(path: Path, sample: unknown): string {
    let holder = isInValue(path) ? sample : undefined;
    for (const [index, key] of (path as string[]).entries()) {
      if (!(holder instanceof Map)) break;
      const near = holder.has(key) ? undefined : nearestWord(key, holder.keys());
      if (near !== undefined) return ` Did you mean ${this.#nameOf(path.with(index, near))}?`;
      holder = holder.get(key);
    }
    return '';
  }
}
