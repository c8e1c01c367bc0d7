/** The part of Confluent's API that the gateway uses. Karapace and Apicurio serve it too. */
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { MAX_SCHEMA_BYTES, SchemaError, type SchemaFormat, type SchemaText } from '../schema.ts';
import { notTheApi } from './failure.ts';
import type { SchemaId } from './lookup.ts';
import type { Answer, Get, Resource } from './resource.ts';

const REFERENCE = z.object({ name: z.string(), subject: z.string(), version: z.int() });
const STORED_SCHEMA = z.object({
  schema: z.string(),
  schemaType: z.string().nullish(),
  subject: z.string().nullish(),
  references: z.array(REFERENCE).nullish(),
});
const VERSIONS = z.array(z.object({ subject: z.string() }));
const IDS_OF_GUID = z.array(z.object({ context: z.string(), id: z.int() }));

type StoredSchema = z.infer<typeof STORED_SCHEMA>;
type Reference = z.infer<typeof REFERENCE>;

const FORMATS = new Map<string, SchemaFormat>([
  ['AVRO', 'Avro'],
  ['PROTOBUF', 'Protobuf'],
  ['JSON', 'JSON Schema'],
]);

const MAX_REFERENCES = 200;
const MAX_REFERENCE_DEPTH = 32;
/** A page with fewer versions is taken to be the last, which saves most lookups a request. */
const MIN_FULL_PAGE = 10;
const MAX_PAGES = 100;

/** A schema refers to a version that the registry lacks. Like an unknown id, that can change. */
export class MissingReference extends SchemaError {}

/** The `:.name:` in front of a subject that is in one of Confluent's contexts. */
function contextOf(subject: string): string {
  return /^:\.[^:]*:/.exec(subject)?.[0] ?? '';
}

function versionOf(subject: string, version: string): Resource<StoredSchema> {
  const path = `/subjects/${encodeURIComponent(subject.toWellFormed())}/versions/${version}`;
  return { path, shape: STORED_SCHEMA };
}

function tooLarge(): SchemaError {
  return new SchemaError(`it takes more than the limit of ${MAX_SCHEMA_BYTES} bytes`);
}

/** Fetches schemas with all that they refer to. Rejects with a SchemaError or a RegistryFailure. */
export class SchemaFetcher {
  /**
   * At startup many schemas refer to the same few. They are kept only briefly, because a deleted
   * subject's version numbers can be used again.
   */
  readonly #referenced = new LRUCache<string, StoredSchema>({
    ttl: 5000,
    max: 1000,
    maxSize: 4 * MAX_SCHEMA_BYTES,
    sizeCalculation: (stored) => JSON.stringify(stored).length,
  });

  async byId(get: Get, id: SchemaId): Promise<SchemaText | undefined> {
    const isGuid = typeof id === 'string';
    const path = `/schemas/${isGuid ? 'guids' : 'ids'}/${id}`;
    return this.#complete(get, await get({ path, shape: STORED_SCHEMA, isOptional: isGuid }));
  }

  async latest(get: Get, subject: string): Promise<SchemaText | undefined> {
    return this.#complete(get, await get(versionOf(subject, 'latest')));
  }

  async #complete(get: Get, root: Answer<StoredSchema>): Promise<SchemaText | undefined> {
    if (root === 'missing') return undefined;
    if (root === 'too large') throw tooLarge();
    const format = FORMATS.get(root.schemaType ?? 'AVRO');
    if (!format) throw new SchemaError('its type is not Avro, Protobuf or JSON Schema');
    const references: { name: string; text: string }[] = [];
    const names = new Set<string>();
    let bytes = 0;

    // As in Confluent's clients, the first reference of each name counts. That also ends a cycle.
    const visit = async (parent: StoredSchema, depth: number): Promise<void> => {
      bytes += Buffer.byteLength(parent.schema);
      if (bytes > MAX_SCHEMA_BYTES) throw tooLarge();
      if (depth > MAX_REFERENCE_DEPTH) {
        throw new SchemaError(`its references nest more than ${MAX_REFERENCE_DEPTH} deep`);
      }
      for (const reference of parent.references ?? []) {
        if (names.has(reference.name)) continue;
        if (names.add(reference.name).size > MAX_REFERENCES) {
          throw new SchemaError(`it refers to more than ${MAX_REFERENCES} schemas`);
        }
        const child = await this.#follow(get, parent, reference);
        await visit(child, depth + 1);
        references.push({ name: reference.name, text: child.schema });
      }
    };

    await visit(root, 0);
    return { format, text: root.schema, references };
  }

  async #follow(get: Get, parent: StoredSchema, reference: Reference): Promise<StoredSchema> {
    const context = contextOf(reference.subject) ? '' : contextOf(parent.subject ?? '');
    const version = reference.version === -1 ? 'latest' : reference.version;
    // Consumers can still read a schema whose reference has been soft-deleted.
    const resource = versionOf(context + reference.subject, `${version}?deleted=true`);
    const cached = this.#referenced.get(resource.path);
    if (cached) return cached;
    const stored = await get(resource);
    if (stored === 'too large') throw tooLarge();
    if (stored === 'missing') {
      const name = `version ${version} of ${reference.subject.slice(0, 255)}`;
      throw new MissingReference(`it refers to ${name}, which the registry does not have`);
    }
    this.#referenced.set(resource.path, stored);
    return stored;
  }
}

/** Soft-deleted versions count, since their records are still in topics and can still be read. */
export async function fetchIsVersionOf(get: Get, id: SchemaId, subject: string): Promise<boolean> {
  if (typeof id === 'number') return listsSubject(get, id, '', subject);
  // A GUID has one id in each context that holds its schema.
  const ids = await getList(get, { path: `/schemas/guids/${id}/ids`, shape: IDS_OF_GUID });
  for (const entry of ids.slice(0, MAX_PAGES)) {
    const filter = `&subject=${encodeURIComponent(`:${entry.context}:`.toWellFormed())}`;
    if (await listsSubject(get, entry.id, filter, subject)) return true;
  }
  return false;
}

/** A registry names a subject with its context, unless that is the default one, `:.:`. */
function isSameSubject(listed: string, wanted: string): boolean {
  if (contextOf(wanted) === '') return listed.slice(contextOf(listed).length) === wanted;
  return listed === wanted || `:.:${listed}` === wanted;
}

async function listsSubject(
  get: Get,
  id: number,
  filter: string,
  subject: string,
): Promise<boolean> {
  let offset = 0;
  let firstSubject: string | undefined;
  for (let count = 0; count < MAX_PAGES; count++) {
    const query = `deleted=true${filter}${offset > 0 ? `&offset=${offset}` : ''}`;
    const path = `/schemas/ids/${id}/versions?${query}`;
    const page = await getList(get, { path, shape: VERSIONS });
    if (page.some((version) => isSameSubject(version.subject, subject))) return true;
    // Karapace and Apicurio ignore the offset, and give the whole list again.
    if (page.length < MIN_FULL_PAGE || page[0]!.subject === firstSubject) return false;
    firstSubject ??= page[0]!.subject;
    offset += page.length;
  }
  throw notTheApi();
}

async function getList<T>(get: Get, resource: Resource<T[]>): Promise<T[]> {
  const list = await get(resource);
  if (list === 'too large') throw notTheApi();
  return list === 'missing' ? [] : list;
}
