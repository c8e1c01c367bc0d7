/** A client of a schema registry that answers from memory, and fetches only in a batch's slow step. */
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { OutsideSchema, Unchecked, type SlowStep } from '../decoder.ts';
import { parseSchema } from '../parse-schema.ts';
import { SchemaError, type Schema, type SchemaText } from '../schema.ts';
import { fetchIsVersionOf, MissingReference, SchemaFetcher } from './api.ts';
import { MAX_IN_LANE, oddness } from './fair-queue.ts';
import type { SchemaId, SchemaLookup, SchemaQuery } from './lookup.ts';
import { Lookups } from './lookups.ts';
import { Misses } from './misses.ts';
import { question, type Question } from './question.ts';
import { Replicas, type RegistryListener } from './replicas.ts';
import type { Get } from './resource.ts';
import { createSchemaCache } from './schema-cache.ts';
import type { RegistrySettings } from './settings.ts';

export type { RegistryListener };

export interface RegistryStatus {
  /** True until a request shows otherwise. */
  readonly isReachable: boolean;
  readonly cachedSchemas: number;
  /** An estimate of the memory that the cached schemas take. */
  readonly cachedBytes: number;
}

const MAX_STEP_MS = 4000;
const MAX_FAILURES = 10_000;

const NOT_ASKED = new Unchecked(
  'the schema is still being looked up; lookups are rationed while many ids are unknown',
);

export class SchemaRegistry implements SchemaLookup {
  readonly #replicas: Replicas;
  readonly #lookups: Lookups;
  readonly #fetcher = new SchemaFetcher();
  readonly #schemas = createSchemaCache();
  readonly #misses = new Misses();
  readonly #failures = new LRUCache<string, Unchecked>({ max: MAX_FAILURES });
  #lastParse: Promise<unknown> = Promise.resolve();

  constructor(settings: RegistrySettings, listener: RegistryListener = {}) {
    this.#replicas = new Replicas(settings, listener);
    this.#lookups = new Lookups(this.#replicas, {
      fetch: (asked, get) => this.#fetch(asked, get),
      mayRepeatAt: (asked) => this.#misses.mayRepeatAt(asked),
      onMiss: (asked, verdict) => this.#misses.add(asked, verdict),
      onFailure: (asked, { message }) => {
        this.#misses.forget(asked);
        this.#failures.set(asked.key, new Unchecked(message));
      },
    });
  }

  get status(): RegistryStatus {
    return {
      isReachable: this.#replicas.outage === undefined,
      cachedSchemas: this.#schemas.size,
      cachedBytes: this.#schemas.calculatedSize,
    };
  }

  prepare(queries: Iterable<SchemaQuery>, asker: string): SlowStep | undefined {
    const due = new Map<string, SchemaQuery>();
    // A batch can name far more ids than its asker's lanes hold, and the rest stay unchecked.
    const room = [MAX_IN_LANE, MAX_IN_LANE, MAX_IN_LANE];
    for (const query of queries) {
      const lane = oddness(query.id);
      const open = room[lane] === 0 ? undefined : this.#openQuestion(query);
      if (open === undefined) continue;
      const { key } = question(query.id, query.subject);
      if (due.has(key) || !this.#misses.isDue(open, asker)) continue;
      due.set(key, query);
      room[lane]!--;
    }
    if (due.size === 0 || this.#replicas.isClosed) return undefined;
    return () => this.#step([...due.values()], asker);
  }

  schema(id: SchemaId): Schema | OutsideSchema | Unchecked {
    return this.#schemas.get(id)?.schema ?? this.#whyNot(question(id));
  }

  isVersionOf(id: SchemaId, subject: string): boolean | Unchecked {
    if (this.#schemas.get(id)?.subjects.has(subject)) return true;
    const reason = this.#whyNot(question(id, subject));
    return reason instanceof Unchecked ? reason : false;
  }

  async latest(subject: string): Promise<Schema | undefined> {
    // Requests do not keep the process alive, but this caller is waiting.
    const keepAlive = setInterval(() => {}, 60_000);
    try {
      const text = await this.#fetcher.latest((resource) => this.#replicas.get(resource), subject);
      return text && (await this.#parse(text));
    } finally {
      clearInterval(keepAlive);
    }
  }

  /** Ends all requests and steps. The schemas at hand can still be read. */
  close(): void {
    this.#replicas.close();
    this.#lookups.close();
  }

  /** What a query still needs. Its subject is asked about only once its schema is known. */
  #openQuestion({ id, subject }: SchemaQuery): Question | undefined {
    const cached = this.#schemas.get(id);
    if (cached === undefined) return question(id);
    if (subject === undefined || cached.subjects.has(subject)) return undefined;
    return cached.schema instanceof OutsideSchema ? undefined : question(id, subject);
  }

  #whyNot(asked: Question): OutsideSchema | Unchecked {
    const { outage } = this.#replicas;
    const known = this.#misses.verdict(asked) ?? this.#failures.get(asked.key);
    return known ?? (outage ? new Unchecked(outage.message) : NOT_ASKED);
  }

  /** Goes on while it finds schemas: next come their subjects, and the ids that had no room. */
  async #step(queries: readonly SchemaQuery[], asker: string): Promise<void> {
    const deadline = performance.now() + MAX_STEP_MS;
    const asked = new Set<string>();
    let hasFound = true;
    while (hasFound && performance.now() < deadline) {
      const due = queries
        .flatMap((query) => this.#openQuestion(query) ?? [])
        .filter((open) => !asked.has(open.key) && this.#misses.isDue(open, asker));
      const taken = await this.#lookups.ask(due, asker, deadline);
      // A miss that was due and could not be asked again may be out of date.
      if (this.#replicas.outage?.stopsRequests) for (const open of due) this.#misses.forget(open);
      for (const open of taken) {
        asked.add(open.key);
        this.#misses.noteAsked(open, asker);
      }
      hasFound = taken.some((open) => this.#openQuestion(open)?.key !== open.key);
    }
  }

  async #fetch(asked: Question, get: Get): Promise<OutsideSchema | undefined> {
    const { id, subject } = asked;
    const miss = await (subject === undefined
      ? this.#fetchSchema(id, get)
      : this.#fetchSubject(id, subject, get));
    this.#failures.delete(asked.key);
    if (miss === undefined) this.#misses.forget(asked);
    return miss;
  }

  async #fetchSchema(id: SchemaId, get: Get): Promise<OutsideSchema | undefined> {
    let schema: Schema | OutsideSchema;
    try {
      const text = await this.#fetcher.byId(get, id);
      if (text === undefined) return new OutsideSchema(`the schema registry has no schema ${id}`);
      schema = await this.#parse(text);
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      schema = new OutsideSchema(`schema ${id} cannot be used: ${error.message}`);
      if (error instanceof MissingReference) return schema;
    }
    if (!this.#schemas.has(id)) this.#schemas.set(id, { schema, subjects: new Set() });
    return undefined;
  }

  async #fetchSubject(id: SchemaId, subject: string, get: Get): Promise<OutsideSchema | undefined> {
    if (!(await fetchIsVersionOf(get, id, subject))) {
      return new OutsideSchema(`schema ${id} is not a version of ${subject}`);
    }
    this.#schemas.get(id)?.subjects.add(subject);
    return undefined;
  }

  /** Parses one schema in each turn of the event loop, so that other connections move in between. */
  #parse(text: SchemaText): Promise<Schema> {
    const parsing = this.#lastParse
      .then(() => setImmediate())
      .then(() => parseSchema(text))
      .catch((error: Error) => {
        // Whatever a parser throws, it would throw again.
        throw error instanceof SchemaError ? error : new SchemaError(error.message);
      });
    this.#lastParse = parsing.catch(() => {});
    return parsing;
  }
}
