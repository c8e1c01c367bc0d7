import type { FieldType } from '@kafka-gatekeeper/crds';
import { pathKey } from '../json/field-tree.ts';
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
  /** The first steps of declared paths, which expressions may use as variables. */
  readonly variables = new Set<string>();
  readonly #numbers = new Map<string, number>();

  declare(path: readonly string[], type: FieldType): number {
    this.variables.add(path[0]!);
    return this.#number(pathKey(path), { path, declared: type });
  }

  declaredType(path: readonly string[]): FieldType | undefined {
    const input = this.inputs[this.#numbers.get(pathKey(path)) ?? -1];
    return input && 'path' in input ? input.declared : undefined;
  }

  field(path: readonly string[]): number {
    return this.#number(pathKey(path), { path, declared: undefined });
  }

  kafka(property: KafkaProperty): number {
    return this.#number(property, { kafka: property });
  }

  #number(key: string, input: Input): number {
    if (!this.#numbers.has(key)) this.#numbers.set(key, this.inputs.push(input) - 1);
    return this.#numbers.get(key)!;
  }
}
