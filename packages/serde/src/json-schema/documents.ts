/** Finds what a `$ref` names, in a schema and its references. Nothing is ever fetched. */
import { unescape } from 'node:querystring';
import { SchemaError, type SchemaText } from '../schema.ts';
import { charge } from './budget.ts';
import { DEFAULT_DRAFT, draftOf, isOnlyRef, keywordOf, type Draft } from './drafts.ts';
import { LongNumbers } from './exact-numbers.ts';
import { isObject, parseJson, type Json, type JsonObject } from './json-value.ts';
import { loadMetaschemas } from './load-libraries.cjs';

const MAX_DEPTH = 200;
const MAX_URL_LENGTH = 2048;
/** The URL of a schema with no `$id`. It is deep, so that `../a.json` is not also `a.json`. */
const DEFAULT_URL = `schema:${'/_'.repeat(16)}/`;
/** 2019-09's `$recursiveAnchor` works as a dynamic anchor with no name. */
const RECURSIVE_ANCHOR = '';

/** The keywords that hold a schema or a list of them, and those that hold schemas by name. */
const HOLD_SCHEMAS = `additionalItems additionalProperties allOf anyOf contains else if items not
  oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties`.split(/\s+/);
const HOLD_NAMED_SCHEMAS =
  '$defs definitions dependencies dependentSchemas patternProperties properties'.split(' ');

/** A schema with a URL of its own, against which the `$ref`s inside it are resolved. */
export interface Resource {
  readonly url: string;
  readonly draft: Draft;
  readonly root: Json;
  readonly place: string;
  readonly anchors: Map<string, Location>;
  readonly dynamicAnchors: Map<string, Location>;
}

export interface Location {
  readonly json: Json;
  readonly resource: Resource;
  /** For error messages, as in `#/properties/price`. */
  readonly place: string;
}

function splitFragment(ref: string): [address: string, fragment: string] {
  const hash = ref.indexOf('#');
  if (hash < 0) return [ref, ''];
  // Unlike decodeURIComponent, this lets a stray percent sign stand.
  return [ref.slice(0, hash), unescape(ref.slice(hash + 1))];
}

function resolveUrl(address: string, base: string): string {
  charge(300 + address.length + base.length);
  const url = URL.parse(address, base)?.href ?? address;
  if (url.length <= MAX_URL_LENGTH) return url;
  throw new SchemaError(`a URL in it has more than ${MAX_URL_LENGTH} characters`);
}

export class Documents {
  readonly numbers = new LongNumbers();
  readonly root: Location;
  readonly #byUrl = new Map<string, Resource>();
  /** Confluent's serializers match a `$ref` with a reference's name, whatever the base URL is. */
  readonly #byName = new Map<string, Resource>();
  readonly #byRoot = new Map<Json, Resource>();

  constructor({ text, references = [] }: SchemaText) {
    const main = this.#addDocument(this.#parse(text, 'it'), DEFAULT_URL, DEFAULT_DRAFT, '#');
    this.root = { json: main.root, resource: main, place: main.place };
    for (const { name, text: referenced } of references) {
      const [address] = splitFragment(name);
      const json = this.#parse(referenced, `its reference ${name}`);
      const url = resolveUrl(address, main.url);
      this.#byName.set(address, this.#addDocument(json, url, main.draft, `${address}#`));
    }
  }

  /** The value under a key of a schema, or of a list or map of schemas. */
  child({ json, resource, place }: Location, key: string | number): Location | undefined {
    if (typeof json !== 'object' || json === null || !Object.hasOwn(json, key)) return undefined;
    const child = (json as JsonObject)[key]!;
    return { json: child, resource: this.#byRoot.get(child) ?? resource, place: `${place}/${key}` };
  }

  /** If the fragment names a dynamic anchor, the result has that name. */
  resolve(ref: string, from: Resource): { target: Location; dynamicAnchor?: string } | undefined {
    charge(10 * ref.length);
    const [address, fragment] = splitFragment(ref);
    const resource = address === '' ? from : this.#find(address, from);
    if (resource === undefined) return undefined;
    const dynamic = resource.dynamicAnchors.get(fragment);
    if (dynamic) return { target: dynamic, dynamicAnchor: fragment };
    const isPointer = fragment === '' || fragment.startsWith('/');
    const target = isPointer ? this.#follow(fragment, resource) : resource.anchors.get(fragment);
    return target && { target };
  }

  #find(address: string, from: Resource): Resource | undefined {
    const url = resolveUrl(address, from.url);
    const named = this.#byName.get(address) ?? this.#byName.get(address.replace(/^\.\//, ''));
    return this.#byUrl.get(url) ?? named ?? this.#addMetaschema(url);
  }

  /** A schema may refer to a draft's own schema without listing it as a reference. */
  #addMetaschema(url: string): Resource | undefined {
    const withoutScheme = (id = ''): string => id.replace(/^https?:|#$/g, '');
    const found = loadMetaschemas().find(
      ({ $id, id }) => withoutScheme($id ?? id) === withoutScheme(url),
    );
    if (found === undefined) return undefined;
    const json = this.#parse(JSON.stringify(found), url);
    return this.#addDocument(json, url, DEFAULT_DRAFT, `${url}#`);
  }

  #follow(pointer: string, resource: Resource): Location | undefined {
    let location: Location | undefined = { json: resource.root, resource, place: resource.place };
    for (const step of pointer.split('/').slice(1)) {
      location &&= this.child(location, step.replaceAll('~1', '/').replaceAll('~0', '~'));
    }
    return location;
  }

  #parse(text: string, subject: string): Json {
    try {
      JSON.parse(text);
    } catch (error) {
      throw new SchemaError(`${subject} is not JSON: ${(error as Error).message}`);
    }
    const { value, depth } = parseJson(Buffer.from(text), this.numbers);
    if (depth <= MAX_DEPTH) return value;
    throw new SchemaError(`${subject} is nested deeper than ${MAX_DEPTH} levels`);
  }

  #addDocument(json: Json, url: string, inherited: Draft, place: string): Resource {
    const draft = draftOf(json, inherited);
    const [address] = isObject(json) ? this.#idOf(json, draft) : [''];
    const resource = this.#addResource(json, resolveUrl(address, url), draft, place);
    if (!this.#byUrl.has(url)) this.#byUrl.set(url, resource);
    this.#index({ json, resource, place });
    return resource;
  }

  #addResource(root: Json, url: string, draft: Draft, place: string): Resource {
    const resource = { url, draft, root, place, anchors: new Map(), dynamicAnchors: new Map() };
    if (!this.#byUrl.has(url)) this.#byUrl.set(url, resource);
    if (isObject(root)) this.#byRoot.set(root, resource);
    return resource;
  }

  #idOf(schema: JsonObject, draft: Draft): [address: string, fragment: string] {
    const id = keywordOf(schema, '$id', draft) ?? keywordOf(schema, 'id', draft);
    return splitFragment(typeof id === 'string' ? id : '');
  }

  /** Notes the URLs and anchors of a schema, and of all schemas inside it. */
  #index({ json, resource: outer, place }: Location): void {
    charge(20);
    if (!isObject(json)) return;
    charge(100);
    let resource = outer;
    const [address, idAnchor] = isOnlyRef(json, outer.draft)
      ? ['', '']
      : this.#idOf(json, outer.draft);
    const url = address === '' || json === outer.root ? outer.url : resolveUrl(address, outer.url);
    if (url !== outer.url)
      resource = this.#addResource(json, url, draftOf(json, outer.draft), place);

    const here = { json, resource, place };
    const anchor = keywordOf(json, '$anchor', resource.draft) ?? idAnchor;
    if (typeof anchor === 'string' && anchor !== '') resource.anchors.set(anchor, here);
    const dynamicAnchor = keywordOf(json, '$dynamicAnchor', resource.draft);
    if (typeof dynamicAnchor === 'string') resource.dynamicAnchors.set(dynamicAnchor, here);
    if (json === resource.root && keywordOf(json, '$recursiveAnchor', resource.draft) === true) {
      resource.dynamicAnchors.set(RECURSIVE_ANCHOR, here);
    }

    for (const keyword of Object.keys(json)) {
      const holdsNamed = HOLD_NAMED_SCHEMAS.includes(keyword);
      if (!holdsNamed && !HOLD_SCHEMAS.includes(keyword)) continue;
      const held = this.child(here, keyword)!;
      if (!holdsNamed && isObject(held.json)) this.#index(held);
      else if (typeof held.json === 'object' && held.json !== null) {
        for (const key of Object.keys(held.json)) this.#index(this.child(held, key)!);
      }
    }
  }
}
