/**
 * The schema registry as a trial's thread sees it. The thread has no client and no credentials: it
 * asks the server, which decides what the caller may see.
 */
import { OutsideSchema, parseSchema, Unchecked } from '@kafka-gatekeeper/serde';
import type {
  Schema,
  SchemaId,
  SchemaLookup,
  SchemaQuery,
  SchemaText,
  SlowStep,
} from '@kafka-gatekeeper/serde';

/** This bounds what one trial can ask of the registry. */
export const MAX_SCHEMAS = 16;

export type LentSchema =
  | { readonly source: SchemaText; readonly isInSubject: boolean }
  | { readonly outside: string }
  | { readonly unchecked: string };

export type LentLatest = { readonly source?: SchemaText } | { readonly refusal: string };

export interface Lender {
  /** One answer for each query. */
  schemas(topic: string, queries: readonly SchemaQuery[]): Promise<LentSchema[]>;
  latest(subject: string): Promise<LentLatest>;
}

const TOO_MANY = new Unchecked(
  `the playground fetches ${MAX_SCHEMAS} schemas for a trial. For more, use kafka-gatekeeper check`,
);

const keyOf = ({ id, subject }: SchemaQuery): string => JSON.stringify([id, subject]);

export class BorrowedSchemas implements SchemaLookup {
  readonly #lender: Lender;
  readonly #schemas = new Map<SchemaId, Schema | OutsideSchema | Unchecked>();
  readonly #versions = new Map<string, boolean | Unchecked>();

  constructor(lender: Lender) {
    this.#lender = lender;
  }

  /** The asker must be the trial's topic. */
  prepare(queries: Iterable<SchemaQuery>, topic: string): SlowStep | undefined {
    const distinct = new Map([...queries].map((query) => [keyOf(query), query]));
    const asked = [...distinct.values()].slice(0, MAX_SCHEMAS);
    if (asked.length === 0) return undefined;
    return async () => {
      const answers = await this.#lender.schemas(topic, asked);
      for (const [index, answer] of answers.entries()) this.#keep(asked[index]!, answer);
    };
  }

  schema(id: SchemaId): Schema | OutsideSchema | Unchecked {
    return this.#schemas.get(id) ?? TOO_MANY;
  }

  isVersionOf(id: SchemaId, subject: string): boolean | Unchecked {
    return this.#versions.get(keyOf({ id, subject })) ?? TOO_MANY;
  }

  async latest(subject: string): Promise<Schema | undefined> {
    const answer = await this.#lender.latest(subject);
    if ('refusal' in answer) throw new Error(answer.refusal);
    return answer.source && parseSchema(answer.source);
  }

  #keep(query: SchemaQuery, answer: LentSchema): void {
    if ('source' in answer) {
      this.#schemas.set(query.id, parseSchema(answer.source));
      this.#versions.set(keyOf(query), answer.isInSubject);
      return;
    }
    const why =
      'outside' in answer ? new OutsideSchema(answer.outside) : new Unchecked(answer.unchecked);
    // Another rule may have been lent this schema, under its own subject.
    if (!this.#schemas.has(query.id)) this.#schemas.set(query.id, why);
    this.#versions.set(keyOf(query), why instanceof Unchecked && why);
  }
}
