import { pathKey, type ValueType } from '@kafka-gatekeeper/serde';
import type { Input, KafkaProperty } from './expr.ts';

export const KAFKA_TYPES: Readonly<Record<KafkaProperty, string>> = {
  key: 'string',
  headers: 'map',
  topic: 'string',
  timestamp: 'timestamp',
};

/** The declared fields of one rule, and a numbered list of all that its expressions read. */
export class Scope {
  readonly inputs: Input[] = [];
  /**
   * The first step of each declared path, such as `a` for `a.b`. Expressions use it as a variable.
   */
  readonly variables = new Set<string>();
  /** The rule's reference lists, by name. */
  readonly lists = new Map<string, ReadonlySet<string>>();
  readonly #numbers = new Map<string, number>();

  declare(path: readonly string[], type: ValueType, optional: boolean): number {
    this.variables.add(path[0]!);
    return this.#number(pathKey(path), { path, declared: type, optional });
  }

  declaredType(path: readonly string[]): ValueType | undefined {
    const number = this.#numbers.get(pathKey(path));
    const input = number === undefined ? undefined : this.inputs[number];
    return input && 'path' in input ? input.declared : undefined;
  }

  /** The input number of this field if it is declared, or else of its nearest declared parent. */
  declaringField(number: number): number | undefined {
    const input = this.inputs[number]!;
    const path = 'path' in input ? input.path : [];
    for (let steps = path.length; steps > 0; steps--) {
      const candidate = path.slice(0, steps);
      if (this.declaredType(candidate)) return this.field(candidate);
    }
    return undefined;
  }

  isOptional(number: number): boolean {
    const input = this.inputs[number]!;
    return 'path' in input && input.optional;
  }

  field(path: readonly string[]): number {
    return this.#number(pathKey(path), { path, declared: undefined, optional: false });
  }

  kafka(property: KafkaProperty): number {
    return this.#number(property, { kafka: property });
  }

  #number(key: string, input: Input): number {
    if (!this.#numbers.has(key)) {
      this.#numbers.set(key, this.inputs.length);
      this.inputs.push(input);
    }
    return this.#numbers.get(key)!;
  }
}
