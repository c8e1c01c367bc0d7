/** Reads a schema into a graph of subschemas, with every `$ref` resolved. */
import { SchemaError, type SchemaText } from '../schema.ts';
import { charge } from './budget.ts';
import { Documents, type Location, type Resource } from './documents.ts';
import type { Json } from './json-value.ts';
import { errorAt, readKeywords, type Surroundings } from './keywords.ts';
import { Patterns, type Pattern } from './patterns/pattern.ts';
import type { Subschema } from './subschema.ts';

/** Definitions that nothing refers to do not count. */
const MAX_SUBSCHEMAS = 10_000;
const UNITS_PER_SUBSCHEMA = 1500;
const MAX_DYNAMIC_SCOPES = 32;

/**
 * A `$dynamicRef` names the outermost anchor on the way to it. So a schema is read once for each
 * set of dynamic anchors with which it can be reached. Most schemas have only the empty set.
 */
interface Scope {
  readonly anchors: ReadonlyMap<string, Location>;
  readonly entered: Map<Resource, Scope>;
  readonly subschemas: Map<Json, Subschema>;
}

function newScope(anchors: ReadonlyMap<string, Location>): Scope {
  return { anchors, entered: new Map(), subschemas: new Map() };
}

class GraphReader {
  readonly #documents: Documents;
  readonly #patterns = new Patterns();
  /** A queue and not recursion, since a chain of `$ref`s may be long. */
  readonly #queue: { subschema: Subschema; location: Location; scope: Scope }[] = [];
  #subschemaCount = 0;
  #scopeCount = 0;

  constructor(documents: Documents) {
    this.#documents = documents;
  }

  read(): Subschema {
    const root = this.#subschema(this.#documents.root, newScope(new Map()));
    for (const { subschema, location, scope } of this.#queue) {
      Object.assign(subschema, readKeywords(location, this.#surroundings(location, scope)));
    }
    return root;
  }

  #surroundings({ resource }: Location, scope: Scope): Surroundings {
    return {
      documents: this.#documents,
      subschema: (location) => this.#subschema(location, scope),
      implied: (subschema) => this.#count(subschema),
      pattern: (source, place) => this.#pattern(source, place),
      target: (ref, isDynamic) => {
        const found = this.#documents.resolve(ref, resource);
        if (found === undefined) return undefined;
        const anchor = isDynamic ? found.dynamicAnchor : undefined;
        const outermost = anchor === undefined ? undefined : scope.anchors.get(anchor);
        return this.#subschema(outermost ?? found.target, scope);
      },
    };
  }

  #subschema(location: Location, outer: Scope): Subschema {
    charge(100);
    const scope = this.#enter(outer, location.resource);
    const known = scope.subschemas.get(location.json);
    if (known) return known;
    const subschema = this.#count({});
    scope.subschemas.set(location.json, subschema);
    this.#queue.push({ subschema, location, scope });
    return subschema;
  }

  #enter(outer: Scope, resource: Resource): Scope {
    if (resource.dynamicAnchors.size === 0) return outer;
    let scope = outer.entered.get(resource);
    if (scope !== undefined) return scope;
    charge(20 * (resource.dynamicAnchors.size + outer.anchors.size));
    const addsAnchors = resource.dynamicAnchors.keys().some((name) => !outer.anchors.has(name));
    if (addsAnchors && ++this.#scopeCount > MAX_DYNAMIC_SCOPES) {
      throw new SchemaError(`its dynamic anchors combine in more than ${MAX_DYNAMIC_SCOPES} ways`);
    }
    scope = addsAnchors ? newScope(new Map([...resource.dynamicAnchors, ...outer.anchors])) : outer;
    outer.entered.set(resource, scope);
    return scope;
  }

  #count(subschema: Subschema): Subschema {
    charge(UNITS_PER_SUBSCHEMA);
    if (++this.#subschemaCount <= MAX_SUBSCHEMAS) return subschema;
    throw new SchemaError(`it has more than ${MAX_SUBSCHEMAS} subschemas`);
  }

  #pattern(source: string, place: string): Pattern {
    try {
      return this.#patterns.compile(source);
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      throw errorAt(place, error.message);
    }
  }
}

/** Throws a SchemaError if the schema cannot be used. */
export function readGraph(source: SchemaText): Subschema {
  return new GraphReader(new Documents(source)).read();
}
