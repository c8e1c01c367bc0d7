import { OutsideSchema, Unchecked, type SlowStep } from '../decoder.ts';
import { parseSchema } from '../parse-schema.ts';
import { SchemaError, type Schema } from '../schema.ts';
import { RegistryFailure, type RequestResult } from './failure.ts';
import { get } from './http.ts';
import type { SchemaId, SchemaLookup, SchemaQuery } from './lookup.ts';
import type { RegistrySettings } from './settings.ts';

/** For metrics and logs. */
export interface RegistryListener {
  /** Called for each request. A failure comes with its cause, and with the URL that was asked. */
  onRequest?(result: RequestResult, failure?: { cause: string; url: string }): void;
  /** Called when the registry stops answering, with the cause, and when it answers again. */
  onReachable?(isReachable: boolean, cause?: string): void;
}

export interface RegistryStatus {
  /** True until a request shows otherwise. */
  readonly isReachable: boolean;
  readonly cachedSchemas: number;
  /** An estimate of the memory that the cached schemas take. */
  readonly cachedBytes: number;
}

interface Stored {
  schema: string;
  schemaType?: 'AVRO' | 'PROTOBUF' | 'JSON';
  references?: { name: string; subject: string; version: number }[];
}

const FORMATS = { AVRO: 'Avro', PROTOBUF: 'Protobuf', JSON: 'JSON Schema' } as const;
const NOT_ASKED = new Unchecked('its schema has not been fetched from the registry yet');

export class SchemaRegistry implements SchemaLookup {
  readonly #settings: RegistrySettings;
  readonly #listener: RegistryListener;
  readonly #schemas = new Map<SchemaId, Schema | OutsideSchema | Unchecked>();
  readonly #versions = new Map<string, boolean | Unchecked>();
  #isReachable = true;

  constructor(settings: RegistrySettings, listener: RegistryListener = {}) {
    this.#settings = settings;
    this.#listener = listener;
  }

  get status(): RegistryStatus {
    return { isReachable: this.#isReachable, cachedSchemas: this.#schemas.size, cachedBytes: 0 };
  }

  prepare(queries: Iterable<SchemaQuery>, _asker: string): SlowStep | undefined {
    const open = [...queries].filter((query) => !this.#isKnown(query));
    if (open.length === 0) return undefined;
    return async () => {
      for (const query of open.slice(0, 100)) await this.#ask(query);
    };
  }

  schema(id: SchemaId): Schema | OutsideSchema | Unchecked {
    return this.#schemas.get(id) ?? NOT_ASKED;
  }

  isVersionOf(id: SchemaId, subject: string): boolean | Unchecked {
    return this.#versions.get(`${id} ${subject}`) ?? NOT_ASKED;
  }

  async latest(subject: string): Promise<Schema | undefined> {
    const stored = await this.#get<Stored>(
      `/subjects/${encodeURIComponent(subject)}/versions/latest`,
    );
    return stored && this.#parse(stored);
  }

  /** Ends all requests. A process ends without it too, once no step is running. */
  close(): void {}

  #isKnown({ id, subject }: SchemaQuery): boolean {
    if (!('source' in this.schema(id))) return false;
    return subject === undefined || this.isVersionOf(id, subject) === true;
  }

  async #ask({ id, subject }: SchemaQuery): Promise<void> {
    try {
      if (!this.#isKnown({ id })) {
        const stored = await this.#get<Stored>(
          `/schemas/${typeof id === 'number' ? 'ids' : 'guids'}/${id}`,
        );
        const unknown = new OutsideSchema(`the registry has no schema ${id}`);
        this.#schemas.set(id, stored ? await this.#parse(stored) : unknown);
      }
      if (subject === undefined || this.#isKnown({ id, subject })) return;
      const versions = await this.#get<{ subject: string }[]>(`/schemas/ids/${id}/versions`);
      this.#versions.set(
        `${id} ${subject}`,
        versions?.some((version) => version.subject === subject) ?? false,
      );
    } catch (error) {
      const { message } = error as Error;
      if (error instanceof SchemaError)
        this.#schemas.set(id, new OutsideSchema(`schema ${id} cannot be used: ${message}`));
      else if (this.#isKnown({ id }))
        this.#versions.set(`${id} ${subject}`, new Unchecked(message));
      else this.#schemas.set(id, new Unchecked(message));
    }
  }

  async #parse(stored: Stored): Promise<Schema> {
    const texts = new Map<string, string>();
    const visit = async ({ references }: Stored, depth: number): Promise<void> => {
      if (depth > 32) throw new SchemaError('its references nest too deeply');
      for (const { name, subject, version } of references ?? []) {
        if (texts.has(name)) continue;
        const found = await this.#get<Stored>(
          `/subjects/${encodeURIComponent(subject)}/versions/${version}`,
        );
        if (!found) throw new SchemaError(`the registry has no version ${version} of ${subject}`);
        await visit(found, depth + 1);
        texts.set(name, found.schema);
      }
    };
    await visit(stored, 0);
    const references = [...texts].map(([name, text]) => ({ name, text }));
    return parseSchema({
      format: FORMATS[stored.schemaType ?? 'AVRO'],
      text: stored.schema,
      references,
    });
  }

  async #get<T>(path: string): Promise<T | undefined> {
    const url = this.#settings.urls[0]!;
    try {
      const { status, body } = await get(this.#settings, url + path);
      const isMissing = status === 404 && /"error_code":\s*4040\d/.test(body);
      if (status !== 200 && !isMissing)
        throw new RegistryFailure('error', `the schema registry answers with HTTP ${status}`);
      this.#listener.onRequest?.(isMissing ? 'not_found' : 'found');
      this.#setReachable(true);
      return isMissing ? undefined : (JSON.parse(body) as T);
    } catch (error) {
      if (error instanceof RegistryFailure) {
        this.#listener.onRequest?.(error.result, { cause: error.message, url });
        this.#setReachable(false, error.message);
      }
      throw error;
    }
  }

  #setReachable(isReachable: boolean, cause?: string): void {
    if (isReachable !== this.#isReachable) this.#listener.onReachable?.(isReachable, cause);
    this.#isReachable = isReachable;
  }
}
