/** Chooses the version of each resource that is in force, and compiles the rules among them. */
import { hash } from 'node:crypto';
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { checkDeadLetter, compileRule } from '../engine/compile-rule.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import { describeProblem, problemAt } from '../problem.ts';
import type { FileProblem, Problem } from '../problem.ts';
import { resourceKey } from './parse-file.ts';
import type { Entry, ParsedFile, UnreadResource } from './parse-file.ts';

export interface InForce {
  readonly key: string;
  readonly entry: Entry;
  /** A hash of the resource. */
  readonly digest: string;
  /** Absent for an audit policy. */
  readonly rule?: CompiledRule;
}

interface Versions {
  readonly resources: InForce[];
  /** Faults of written resources, which stop the load. */
  readonly problems: FileProblem[];
  readonly skipped: string[];
}

const generationOf = (entry: Entry): number => entry.resource.metadata.generation ?? 0;

/** While a resource moves between shards, it is briefly in both. */
function distinct(entries: readonly Entry[], problems: FileProblem[]): Map<string, Entry> {
  const byKey = new Map<string, Entry>();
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
  entry: Entry,
  before: InForce | undefined,
  allRules: readonly GatekeeperRule[],
): { version: InForce; problems: Problem[] } {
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

/** The first violated rule names a record's owner, and that must not depend on the sharding. */
function inOrder(versions: readonly InForce[]): InForce[] {
  const written = versions.filter(({ entry }) => !entry.rendered);
  const rendered = versions.filter(({ entry }) => entry.rendered);
  return [...written, ...rendered.sort((a, b) => (a.key < b.key ? -1 : 1))];
}

export function chooseVersions(
  entries: readonly Entry[],
  files: readonly ParsedFile[],
  previous: readonly InForce[],
): Versions {
  const before = new Map(previous.map((version) => [version.key, version]));
  const allRules = entries.flatMap(({ resource }) =>
    resource.kind === 'GatekeeperRule' ? [resource] : [],
  );
  const problems: FileProblem[] = [];
  const unread = files.flatMap((file) => file.unread);
  const chosen = new Map<string, InForce>();
  for (const [key, entry] of distinct(entries, problems)) {
    const compiled = compile(key, entry, before.get(key), allRules);
    const located = compiled.problems.map(entry.locate);
    if (located.length === 0) chosen.set(key, compiled.version);
    else if (entry.rendered) unread.push({ key, problems: located });
    else problems.push(...located);
  }

  const newer = files.flatMap((file) => file.newer);
  const newerShards = newer.filter(({ kind }) => kind === 'RenderedShard');
  // What cannot even be named may be any of the resources that were in force.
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
