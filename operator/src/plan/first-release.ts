/**
 * A proxy of the first release drops a resource that it cannot read, where later ones keep its last
 * good version. Such proxies live on as sidecars, so they must be given only what they can read.
 * first-release.json lists that, and never changes.
 */
import { isDeepStrictEqual } from 'node:util';
import {
  DEFAULT_MAX_UNVERIFIABLE_PERCENT,
  type Resource,
  resource as currentResource,
} from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import { KEEPS_RULES_ANNOTATION } from '../config/names.ts';
import type { Pod } from '../kube/objects.ts';
import known from './first-release.json' with { type: 'json' };

interface Shape {
  type?: string;
  properties?: Record<string, Shape>;
  items?: Shape;
}

const schemas = {
  GatekeeperRule: z.fromJSONSchema(known.specs.GatekeeperRule as z.core.JSONSchema.JSONSchema),
  AuditPolicy: z.fromJSONSchema(known.specs.AuditPolicy as z.core.JSONSchema.JSONSchema),
};
// `in (...)` looks like a call.
const functions = new Set([...known.functions, 'in']);
const STRING_LITERAL = /[rR](?:"[^"]*"|'[^']*')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const CALLED_NAME = /\b\w+(?=\s*\()/g;

export function isOfFirstRelease({ metadata }: Pod): boolean {
  return metadata.annotations?.[KEEPS_RULES_ANNOTATION] === undefined;
}

const forms = new WeakMap<Resource, Resource | undefined>();

/** The same resource as the first release reads it, or undefined if it uses anything newer. */
export function forFirstRelease(resource: Resource): Resource | undefined {
  if (!forms.has(resource)) forms.set(resource, convert(resource, currentResource));
  return forms.get(resource);
}

/**
 * Only the auditor needs these fields of a policy. A sidecar that lacked the whole policy because
 * of them would report nothing, and its clients' offsets could not be verified.
 */
export function withoutAuditorFields(resource: Resource): Resource {
  if (resource.kind !== 'AuditPolicy' || forFirstRelease(resource)) return resource;
  const defaults = {
    ignoreGroups: [],
    fetchedBy: [],
    maxUnverifiablePercent: DEFAULT_MAX_UNVERIFIABLE_PERCENT,
  };
  return { ...resource, spec: { ...resource.spec, ...defaults } };
}

/** Parsing fills in the default of every newer field. Leaving those out changes no meaning. */
export function convert(resource: Resource, current: z.ZodType): Resource | undefined {
  const spec = onlyKnownFields(resource.spec, known.specs[resource.kind]);
  if (!schemas[resource.kind].safeParse(spec).success) return undefined;
  const older = { ...resource, spec } as Resource;
  if (!isDeepStrictEqual(current.safeParse(older).data, resource)) return undefined;
  return calledFunctions(older).every((name) => functions.has(name)) ? older : undefined;
}

function onlyKnownFields(value: unknown, { properties, items }: Shape): unknown {
  if (Array.isArray(value)) return items ? value.map((it) => onlyKnownFields(it, items)) : value;
  if (!properties || typeof value !== 'object' || value === null) return value;
  const kept = Object.entries(value).filter(([name]) => Object.hasOwn(properties, name));
  return Object.fromEntries(
    kept.map(([name, field]) => [name, onlyKnownFields(field, properties[name]!)]),
  );
}

function calledFunctions({ kind, spec }: Resource): string[] {
  if (kind !== 'GatekeeperRule') return [];
  const expressions = [...spec.fields, ...spec.checks].flatMap(({ rule }) => rule ?? []);
  return expressions.flatMap((text) => text.replace(STRING_LITERAL, '""').match(CALLED_NAME) ?? []);
}
