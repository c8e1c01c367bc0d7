/** Reads a schema into a graph of subschemas, with every `$ref` resolved. */
import { SchemaError, type SchemaText } from '../schema.ts';
import { OverBudget, startBudget } from './budget.ts';
import { Documents, type Location, type Resource } from './documents.ts';
import type { Json } from './json-value.ts';
import { errorAt, readKeywords, type Surroundings } from './keywords.ts';
import { Patterns, type Pattern } from './patterns/pattern.ts';
import type { Subschema } from './subschema.ts';

/** Compiling takes time for each subschema. Definitions that nothing refers to do not count. */
const MAX_SUBSCHEMAS = 5000;
const MAX_DYNAMIC_SCOPES = 32;
/** Enough to read the largest schema, if all of it is one `enum`. */
const READING_BUDGET = 8_000_000;

/**
 * A `$dynamicRef` names the outermost anchor on the way to it. So a schema is read once for each
 * set of dynamic anchors with which it can be reached. Most schemas have only the empty set.
 */
interface Scope {
  readonly anchors: ReadonlyMap<string, Location>;
  readonly entered: Map<Resource, Scope>;
  readonly subschemas: Map<Json, Subschema>;
}

export interface Graph {
  readonly root: Subschema;
  readonly all: readonly Subschema[];
}

function newScope(anchors: ReadonlyMap<string, Location>): Scope {
  return { anchors, entered: new Map(), subschemas: new Map() };
}

class GraphReader {
  readonly #documents: Documents;
  readonly #patterns = new Patterns();
  /** A queue and not recursion, since a chain of `$ref`s may be long. */
  readonly #queue: { subschema: Subschema; location: Location; scope: Scope }[] = [];
  /** A subschema is here once for each use. */
  readonly #uses: Subschema[] = [];
  #scopeCount = 0;

  constructor(documents: Documents) {
    this.#documents = documents;
  }

  read(): Graph {
    const root = this.#subschema(this.#documents.root, newScope(new Map()));
    for (const { subschema, location, scope } of this.#queue) {
      Object.assign(subschema, readKeywords(location, this.#surroundings(location, scope)));
    }
    return { root, all: [...new Set(this.#uses)] };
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
        const target = this.#subschema(outermost ?? found.target, scope);
        target.isTarget = true;
        return target;
      },
    };
  }

  #subschema(location: Location, outer: Scope): Subschema {
    const scope = this.#enter(outer, location.resource);
    const known = scope.subschemas.get(location.json);
    // Each use of a subschema is compiled, even if it is only a call.
    const subschema = this.#count(known ?? {});
    if (known === undefined) {
      scope.subschemas.set(location.json, subschema);
      this.#queue.push({ subschema, location, scope });
    }
    return subschema;
  }

  #enter(outer: Scope, resource: Resource): Scope {
    if (resource.dynamicAnchors.size === 0) return outer;
    let scope = outer.entered.get(resource);
    if (scope !== undefined) return scope;
    const addsAnchors = resource.dynamicAnchors.keys().some((name) => !outer.anchors.has(name));
    if (addsAnchors && ++this.#scopeCount > MAX_DYNAMIC_SCOPES) {
      throw new SchemaError(`its dynamic anchors combine in more than ${MAX_DYNAMIC_SCOPES} ways`);
    }
    scope = addsAnchors ? newScope(new Map([...resource.dynamicAnchors, ...outer.anchors])) : outer;
    outer.entered.set(resource, scope);
    return scope;
  }

  #count(subschema: Subschema): Subschema {
    if (this.#uses.push(subschema) <= MAX_SUBSCHEMAS) return subschema;
    throw new SchemaError(`it has more than ${MAX_SUBSCHEMAS} subschemas and $refs`);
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
export function readGraph(source: SchemaText): Graph {
  startBudget(READING_BUDGET);
  try {
    return new GraphReader(new Documents(source)).read();
  } catch (error) {
    if (error instanceof OverBudget) throw new SchemaError('its enums and consts are too large');
    throw error;
  }
}
