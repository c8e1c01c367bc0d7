/**
 * Compatibility with proxies of the first release, 0.1.0. Such a proxy drops a rule or policy
 * that it cannot parse, whereas later ones keep the last good version. A sidecar keeps its image
 * until its pod is replaced, so these proxies outlive an upgrade, and must be given only what they
 * can parse. first-release.json lists the fields and CEL functions that they know, and never
 * changes.
 */
import { isDeepStrictEqual } from 'node:util';
import {
  DEFAULT_MAX_UNVERIFIABLE_PERCENT,
  type Resource,
  resource as currentResource,
} from '@kafka-gatekeeper/crds';
import { needsNewerEngine } from '@kafka-gatekeeper/rules';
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
// CALLED_NAME takes the CEL operator in `x in (...)` for a function call, so `in` is allowed too.
const functions = new Set([...known.functions, 'in']);
const STRING_LITERAL = /[rR](?:"[^"]*"|'[^']*')|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const CALLED_NAME = /\b\w+(?=\s*\()/g;

export function isOfFirstRelease({ metadata }: Pod): boolean {
  return metadata.annotations?.[KEEPS_RULES_ANNOTATION] === undefined;
}

const converted = new WeakMap<Resource, Resource | undefined>();

/** The resource in a form that version 0.1.0 can parse, or undefined if it uses a newer feature. */
export function forFirstRelease(resource: Resource): Resource | undefined {
  if (!converted.has(resource))
    converted.set(resource, convertForFirstRelease(resource, currentResource));
  return converted.get(resource);
}

/**
 * Resets the newer fields that only the auditor reads, so that a sidecar of version 0.1.0 can still
 * be given the resource. Without a rule it would check nothing. Without a policy it would send no
 * audit reports, and its clients' offsets could not be verified.
 */
export function withoutAuditorFields(resource: Resource): Resource {
  if (forFirstRelease(resource)) return resource;
  if (resource.kind === 'GatekeeperRule') {
    const { monitors: _, ...spec } = resource.spec;
    return { ...resource, spec };
  }
  const defaults = {
    ignoreGroups: [],
    fetchedBy: [],
    maxUnverifiablePercent: DEFAULT_MAX_UNVERIFIABLE_PERCENT,
  };
  return { ...resource, spec: { ...resource.spec, ...defaults } };
}

/**
 * Removes the fields that version 0.1.0 does not know, or returns undefined if the resource needs a
 * newer feature. Removing a field is safe only if it has its default value, so the result must
 * equal the original once the `current` schema has filled in the defaults.
 */
export function convertForFirstRelease(
  resource: Resource,
  current: z.ZodType,
): Resource | undefined {
  const spec = onlyKnownFields(resource.spec, known.specs[resource.kind]);
  if (!schemas[resource.kind].safeParse(spec).success) return undefined;
  const older = { ...resource, spec } as Resource;
  const withDefaults = current.safeParse(older).data;
  if (!isDeepStrictEqual(withDefaults, resource)) return undefined;
  if (older.kind === 'GatekeeperRule' && needsNewerEngine(older)) return undefined;
  const callsOnlyKnownFunctions = calledFunctions(older).every((name) => functions.has(name));
  return callsOnlyKnownFunctions ? older : undefined;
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
  return expressions.flatMap((expression) => {
    const withoutStrings = expression.replace(STRING_LITERAL, '""');
    return withoutStrings.match(CALLED_NAME) ?? [];
  });
}
