/** Chooses the version of each resource that is in force, and compiles the rules among them. */
import { hash } from 'node:crypto';
import { compareVersions, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { checkDeadLetter, compileRule } from '../engine/compile-rule.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import type { ListLookup } from '../lists/read-lists.ts';
import { listDigests, listsOf, withLists, type ReferenceLists } from '../lists/reference-lists.ts';
import { describeProblem, problemAt } from '../problem.ts';
import type { FileProblem, Problem } from '../problem.ts';
import { chooseLists, standIn } from './choose-lists.ts';
import { resourceKey } from './parse-file.ts';
import type { ResourceEntry, ParsedFile, UnreadResource } from './parse-file.ts';

export interface LoadedResource {
  readonly key: string;
  readonly entry: ResourceEntry;
  /** A hash of the resource, and of the entries of its lists. */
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

/**
 * Keeps one entry for each resource. When the operator moves a resource between its rendered files
 * (shards), both briefly hold it, and the newer version wins. Any other duplicate is a problem.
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
    } else if (!other || compareVersions(entry.resource.metadata, other.resource.metadata) > 0) {
      byKey.set(key, entry);
    }
  }
  return byKey;
}

interface Compiled {
  readonly version: LoadedResource;
  readonly problems: Problem[];
  /** The problems of the lists that keep their last good entries. */
  readonly staleLists?: Problem[];
  /** What stays in force of the previous version, if this one has problems. */
  readonly fallback: LoadedResource | undefined;
}

const digestOf = (value: unknown): string => hash('sha256', JSON.stringify(value));

/** Compiles a rule with its lists, unless `before` is the same. */
function compileVersion(
  written: GatekeeperRule,
  lists: ReferenceLists,
  before: LoadedResource | undefined,
): Pick<LoadedResource, 'digest' | 'rule'> & { problems: Problem[] } {
  const source = withLists(written, lists);
  const digest = digestOf(lists.size === 0 ? source : [source, listDigests(source)]);
  if (before?.digest === digest) return { digest, rule: before.rule, problems: [] };
  return { digest, ...compileRule(source, lists) };
}

function cutDown(before: LoadedResource, newer: GatekeeperRule): LoadedResource | undefined {
  const older = before.rule!.source;
  const remaining = standIn(older, newer);
  if (remaining === undefined) return undefined;
  const { digest, rule } = compileVersion(remaining, listsOf(older), before);
  return { ...before, digest, rule };
}

function compile(
  key: string,
  entry: ResourceEntry,
  before: LoadedResource | undefined,
  allRules: readonly GatekeeperRule[],
  lookUp: ListLookup,
): Compiled {
  const { resource, rendered } = entry;
  if (resource.kind !== 'GatekeeperRule') {
    return { version: { key, entry, digest: digestOf(resource) }, problems: [], fallback: before };
  }
  const { lists, stale, unread } = chooseLists(entry, lookUp, before?.rule?.source);
  const { listEntries: _, ...written } = resource;
  const { digest, rule, problems } = compileVersion(written, lists, before);
  problems.unshift(...unread);
  if (!rendered) problems.push(...checkDeadLetter(resource, allRules));
  const fallback = before && unread.length > 0 ? cutDown(before, written) : before;
  return { version: { key, entry, digest, rule }, problems, staleLists: stale, fallback };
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
  lookUp: ListLookup,
): Versions {
  const before = new Map(previous.map((version) => [version.key, version]));
  const allRules = entries.flatMap(({ resource }) =>
    resource.kind === 'GatekeeperRule' ? [resource] : [],
  );
  const problems: FileProblem[] = [];
  const unread = files.flatMap((file) => file.unread);
  const chosen = new Map<string, LoadedResource>();
  const staleLists: string[] = [];
  for (const [key, entry] of distinct(entries, problems)) {
    const compiled = compile(key, entry, before.get(key), allRules, lookUp);
    if (compiled.fallback) before.set(key, compiled.fallback);
    else before.delete(key);
    for (const problem of compiled.staleLists ?? []) {
      const cause = describeProblem(entry.locate(problem));
      staleLists.push(`${key} keeps the last good entries of a list: ${cause}`);
    }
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
  for (const version of before.values()) {
    if (!version.entry.rendered || chosen.has(version.key)) continue;
    if (anyIsUnread || unreadKeys.has(version.key)) chosen.set(version.key, version);
  }

  const skipped = [
    ...unread.flatMap((resource) => describeUnread(resource, chosen.has(resource.key ?? ''))),
    ...staleLists,
    ...newer.map(
      ({ problem }) => `a file stays at its last good version: ${describeProblem(problem)}`,
    ),
  ];
  // The operator gives each line that starts with a resource's key to that resource's status. A
  // line break in one team's file name must not start such a line about another team's rule.
  const indented = skipped.map((message) => message.replace(/\n(?! )/g, '\n  '));
  return { resources: inOrder([...chosen.values()]), problems, skipped: indented };
}
