/** Chooses the version of each resource that is in force, and compiles the rules among them. */
import { hash } from 'node:crypto';
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { checkDeadLetter, compileRule } from '../engine/compile-rule.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import { describeProblem, problemAt } from '../problem.ts';
import type { FileProblem, Problem } from '../problem.ts';
import { resourceKey } from './parse-file.ts';
import type { ResourceEntry, ParsedFile, UnreadResource } from './parse-file.ts';

export interface LoadedResource {
  readonly key: string;
  readonly entry: ResourceEntry;
  /** A hash of the resource. */
  readonly digest: string;
  /** The compiled rule. Absent if the resource is an audit policy. */
  readonly rule?: CompiledRule;
}

interface Versions {
  readonly resources: LoadedResource[];
  /**
   * The problems of hand-written resources, which stop the load. The problems of resources that the
   * operator rendered do not, and are listed in `skipped`.
   */
  readonly problems: FileProblem[];
  readonly skipped: string[];
}

const generationOf = (entry: ResourceEntry): number => entry.resource.metadata.generation ?? 0;

/**
 * Keeps one entry for each resource. When the operator moves a resource between its rendered files
 * (shards), both briefly hold it, and the newer generation wins. Any other duplicate is a problem.
 */
function distinct(
  entries: readonly ResourceEntry[],
  problems: FileProblem[],
): Map<string, ResourceEntry> {
  const byKey = new Map<string, ResourceEntry>();
  for (const entry of entries) {
    const key = resourceKey(entry.resource);
    const other = byKey.get(key);
    if (other && !(other.rendered && entry.rendered)) {
      const { file, line } = other.locate(problemAt([], ''));
      const message = `${key} is already defined in ${file}${line ? `, line ${line}` : ''}`;
      problems.push(entry.locate(problemAt(['metadata', 'name'], message)));
    } else if (!other || generationOf(entry) > generationOf(other)) {
      byKey.set(key, entry);
    }
  }
  return byKey;
}

function compile(
  key: string,
  entry: ResourceEntry,
  before: LoadedResource | undefined,
  allRules: readonly GatekeeperRule[],
): { version: LoadedResource; problems: Problem[] } {
  const { resource, rendered } = entry;
  const digest = hash('sha256', JSON.stringify(resource));
  if (resource.kind !== 'GatekeeperRule') return { version: { key, entry, digest }, problems: [] };
  const { rule, problems } =
    before?.digest === digest
      ? { rule: before.rule, problems: [] as Problem[] }
      : compileRule(resource);
  if (!rendered) problems.push(...checkDeadLetter(resource, allRules));
  return { version: { key, entry, digest, rule }, problems };
}

function describeUnread({ key, problems }: UnreadResource, inForce: boolean): string[] {
  const outcome = inForce ? 'stays at its last good version' : 'is not in force';
  return problems.map(
    (problem) => `${key ?? 'a resource'} ${outcome}: ${describeProblem(problem)}`,
  );
}

/**
 * Puts hand-written resources first, then those that the operator rendered, sorted by key. The
 * first violated rule names a record's owner, so the order must not depend on a rule's shard.
 */
function inOrder(versions: readonly LoadedResource[]): LoadedResource[] {
  const written = versions.filter(({ entry }) => !entry.rendered);
  const rendered = versions.filter(({ entry }) => entry.rendered);
  return [...written, ...rendered.sort((a, b) => (a.key < b.key ? -1 : 1))];
}

export function chooseVersions(
  entries: readonly ResourceEntry[],
  files: readonly ParsedFile[],
  previous: readonly LoadedResource[],
): Versions {
  const before = new Map(previous.map((version) => [version.key, version]));
  const allRules = entries.flatMap(({ resource }) =>
    resource.kind === 'GatekeeperRule' ? [resource] : [],
  );
  const problems: FileProblem[] = [];
  const unread = files.flatMap((file) => file.unread);
  const chosen = new Map<string, LoadedResource>();
  for (const [key, entry] of distinct(entries, problems)) {
    const compiled = compile(key, entry, before.get(key), allRules);
    const located = compiled.problems.map(entry.locate);
    if (located.length === 0) chosen.set(key, compiled.version);
    else if (entry.rendered) unread.push({ key, problems: located });
    else problems.push(...located);
  }

  const newer = files.flatMap((file) => file.newer);
  const newerShards = newer.filter(({ kind }) => kind === 'RenderedShard');
  // A rendered resource whose name cannot be read could be a new version of any resource. So every
  // rendered resource of the previous load stays in force.
  const anyIsUnread = unread.some(({ key }) => !key) || newerShards.some(({ keys }) => !keys);
  const unreadKeys = new Set([
    ...unread.map(({ key }) => key),
    ...newerShards.flatMap(({ keys }) => keys),
  ]);
  for (const version of previous) {
    if (!version.entry.rendered || chosen.has(version.key)) continue;
    if (anyIsUnread || unreadKeys.has(version.key)) chosen.set(version.key, version);
  }

  const skipped = [
    ...unread.flatMap((resource) => describeUnread(resource, chosen.has(resource.key ?? ''))),
    ...newer.map(
      ({ problem }) => `a file stays at its last good version: ${describeProblem(problem)}`,
    ),
  ];
  return { resources: inOrder([...chosen.values()]), problems, skipped };
}
