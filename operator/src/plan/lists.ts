/** Decides whether a rule's reference lists can be had, and puts their entries beside the rule. */
import { isDeepStrictEqual } from 'node:util';
import type { ListSource, RenderedRule, Resource } from '@kafka-gatekeeper/crds';
import { HOW_TO_MOUNT, listSources, volumePathFault } from '@kafka-gatekeeper/rules';
import type { ResourceRefusal } from './refusal.ts';

/** A list's entries, or a sentence that says why it has none. */
export type ListContents = string[] | string;

export interface ListSupply {
  /** The namespaces to which the chart's `lists.volumes` gives a volume. */
  mounted: readonly string[];
  fromConfigMap(namespace: string, source: ListSource): ListContents;
}

function sourcesOf(resource: Resource): [name: string, source: ListSource][] {
  return resource.kind === 'GatekeeperRule' ? listSources(resource) : [];
}

export function configMapSources(resource: Resource): ListSource[] {
  return sourcesOf(resource).flatMap(([, source]) => (source.configMap ? [source] : []));
}

/** The problems of file names that would lead out of the namespace's volume. */
export function listPathProblems(resource: Resource): string[] {
  return sourcesOf(resource).flatMap(([name, { file }]) => {
    const fault = file && volumePathFault(file);
    return fault ? [`spec.lists.${name}.file: ${fault}`] : [];
  });
}

function unavailable(name: string, cause: string): { refusal: ResourceRefusal } {
  const sentence = /[.?]$/.test(cause) ? cause : `${cause}.`;
  return { refusal: { reason: 'ListUnavailable', message: `spec.lists.${name}: ${sentence}` } };
}

/** The resource with the entries of its ConfigMap lists. `stored` is its version in force. */
export function withListEntries(
  resource: Resource,
  stored: Resource | undefined,
  supply: ListSupply,
): { resource: Resource; refusal?: undefined } | { refusal: ResourceRefusal } {
  const namespace = resource.metadata.namespace!;
  const found: [name: string, entries: string[]][] = [];
  for (const [name, source] of sourcesOf(resource)) {
    if (source.file !== undefined && !supply.mounted.includes(namespace)) {
      const advice = `The gateway's administrator can give it one in the chart's lists.volumes.${namespace}. A list that fits can be a configMap instead`;
      return unavailable(name, `namespace ${namespace} has no volume for list files. ${advice}`);
    }
    if (!source.configMap) continue;
    const contents = supply.fromConfigMap(namespace, source);
    if (typeof contents === 'string') return unavailable(name, contents);
    found.push([name, contents]);
  }
  if (found.length === 0) return { resource };

  const listEntries = Object.fromEntries(found);
  const unchanged = isDeepStrictEqual(listEntries, (stored as RenderedRule)?.listEntries);
  const listEdition = (stored?.metadata.listEdition ?? 0) + (unchanged ? 0 : 1);
  const metadata = { ...resource.metadata, listEdition };
  const complete = { ...resource, metadata, listEntries } as RenderedRule;
  // Sizes are cached for each object, so an equal one is not worth measuring again.
  return { resource: isDeepStrictEqual(complete, stored) ? stored! : complete };
}

/** Names the list to move out of a rule that is too large, if a list takes a good part of it. */
export function largestListAdvice(resource: Resource, resourceBytes: number): string | undefined {
  const sizes = sourcesOf(resource).map(([name, { values }]) => {
    const entries = values ?? (resource as RenderedRule).listEntries?.[name] ?? [];
    return { name, bytes: Buffer.byteLength(JSON.stringify(entries)) };
  });
  const [largest] = sizes.sort((a, b) => b.bytes - a.bytes);
  if (!largest || largest.bytes < resourceBytes / 10) return undefined;
  return `Its largest list is spec.lists.${largest.name}. ${HOW_TO_MOUNT}.`;
}
