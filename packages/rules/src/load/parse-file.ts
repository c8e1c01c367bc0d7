/**
 * Parses one file into resources. The file holds resources that people wrote, Ctrip's format, or
 * documents that the operator rendered.
 */
import {
  auditPolicy,
  gatekeeperRule,
  qualifiedName,
  RENDERED_FORMAT_VERSION,
  renderedGateway,
  renderedRule,
  renderedShard,
  type ResourceMetadata,
  type RenderedGateway,
  type Resource,
} from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import { problemAt, RuleError } from '../problem.ts';
import type { FileProblem, Problem } from '../problem.ts';
import { didYouMean } from '../did-you-mean.ts';
import { configMapManifest, type ConfigMapManifest } from '../lists/config-maps.ts';
import { ctripFile, ctripPath, ctripResources } from './ctrip.ts';
import { parseDocuments } from './documents.ts';
import { describeValue, parseWith } from './schema-problems.ts';

/** Adds the file name and the line to a problem. */
export type Locate = (problem: Problem) => FileProblem;

export interface ResourceEntry {
  readonly resource: Resource;
  /** The name of the file that holds the resource. */
  readonly file: string;
  /** True if the operator rendered the resource, and so has already admitted it. */
  readonly rendered: boolean;
  readonly locate: Locate;
}

export interface ParsedFile {
  readonly name: string;
  readonly entries: ResourceEntry[];
  /** The manifests from which hand-written rules take their `configMap` lists. */
  readonly configMaps: ConfigMapManifest[];
  gateway?: RenderedGateway;
  /** Whether the file holds rules, policies or an empty list of them. */
  statesRules: boolean;
  /** Whether the file holds an empty list of rules, which means "no rules" on purpose. */
  statesNoRules: boolean;
  readonly problems: FileProblem[];
  /** The resources from the operator that this program cannot read. The others are still loaded. */
  readonly unread: UnreadResource[];
  /** The documents from the operator whose format version is too new for this program. */
  readonly newer: NewerDocument[];
}

export interface UnreadResource {
  /** The resource's `resourceKey`, if its kind and name can be read. */
  readonly key?: string;
  readonly problems: readonly FileProblem[];
}

export interface NewerDocument {
  readonly kind: 'RenderedShard' | 'RenderedGateway';
  /** The keys of the resources in a shard, if their kinds and names can be read. */
  readonly keys?: readonly string[];
  readonly problem: FileProblem;
}

type Origin = 'written' | 'rendered';

export const RULE_TEST_KIND = 'RuleTest';
const RESOURCE_KINDS = ['GatekeeperRule', 'AuditPolicy'];
const list = z.looseObject({ items: z.array(z.unknown()) });
const shard = renderedShard.extend({ resources: z.array(z.unknown()) });
const named = z.object({
  kind: z.string(),
  metadata: z.object({ name: z.string(), namespace: z.string().optional() }),
});
const shardOfNamed = z.object({ resources: z.array(named) });

/** Identifies a resource across its versions, such as `GatekeeperRule finops/billing`. */
export function resourceKey({
  kind,
  metadata,
}: {
  kind: string;
  metadata: ResourceMetadata;
}): string {
  return `${kind} ${qualifiedName(metadata)}`;
}

function within(locate: Locate, place: (path: Problem['path']) => Problem['path']): Locate {
  return (problem) => locate({ ...problem, ...problemAt(place(problem.path), problem.message) });
}

function parse<T>(
  schema: z.ZodType<T>,
  value: unknown,
  locate: Locate,
  into: FileProblem[],
): T | undefined {
  const { data, problems } = parseWith(schema, value);
  into.push(...problems.map(locate));
  return data;
}

function kindProblem(value: unknown): Problem {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    const expected = `expected a GatekeeperRule or an AuditPolicy, but this is ${describeValue(value)}`;
    const hint = '. Keep a reference list that no rule names in a subdirectory';
    return problemAt([], Array.isArray(value) ? expected + hint : expected);
  }
  if ('kind' in value) {
    const hint = typeof value.kind === 'string' ? didYouMean(value.kind, RESOURCE_KINDS) : '';
    return problemAt(
      ['kind'],
      `must be GatekeeperRule or AuditPolicy, but is ${describeValue(value.kind)}${hint}`,
    );
  }
  for (const key of Object.keys(value)) {
    const hint = didYouMean(key, 'spec' in value ? ['kind'] : ['Topics']);
    if (hint) return problemAt([key], `unknown key "${key}"${hint}`);
  }
  return problemAt([], 'expected "kind: GatekeeperRule", "kind: AuditPolicy" or Ctrip\'s "Topics"');
}

function addResource(file: ParsedFile, value: unknown, locate: Locate, origin: Origin): void {
  const rendered = origin === 'rendered';
  const problems: FileProblem[] = [];
  const kind = (value as { kind?: string } | null)?.kind ?? '';
  if (kind === 'ConfigMap' && !rendered) {
    const manifest = parse(configMapManifest, value, locate, file.problems);
    if (manifest) file.configMaps.push(manifest);
    return;
  }
  file.statesRules = true;
  if (RESOURCE_KINDS.includes(kind)) {
    const ruleSchema = rendered ? renderedRule : gatekeeperRule;
    const schema = kind === 'AuditPolicy' ? auditPolicy : ruleSchema;
    const resource = parse<Resource>(schema, value, locate, problems);
    if (resource) {
      file.entries.push({ resource, file: file.name, rendered, locate });
      return;
    }
  } else {
    problems.push(locate(kindProblem(value)));
  }
  if (rendered) {
    const identity = named.safeParse(value).data;
    file.unread.push({ key: identity && resourceKey(identity), problems });
  } else {
    file.problems.push(...problems);
  }
}

/**
 * Adds each item as a resource. `place` turns a path inside an item into a path in the whole
 * document, so that problems point to the right line.
 */
function addResources(
  file: ParsedFile,
  items: readonly unknown[] | undefined,
  locate: Locate,
  place: (index: number, path: Problem['path']) => Problem['path'],
  origin: Origin = 'written',
): void {
  file.statesNoRules ||= items?.length === 0;
  file.statesRules ||= file.statesNoRules;
  items?.forEach((item, index) => {
    const locateInItem = within(locate, (path) => place(index, path));
    addResource(file, item, locateInItem, origin);
  });
}

function addDocument(file: ParsedFile, value: unknown, locate: Locate): void {
  const { kind, formatVersion, Topics } = value as Record<string, unknown>;
  // Tests may lie beside the rules that they test.
  if (kind === RULE_TEST_KIND) return;
  const isRendered = kind === 'RenderedShard' || kind === 'RenderedGateway';
  file.statesRules ||= kind === 'RenderedShard';
  if (isRendered && typeof formatVersion === 'number' && formatVersion > RENDERED_FORMAT_VERSION) {
    const cause = `is ${formatVersion}, and this kafka-gatekeeper reads up to ${RENDERED_FORMAT_VERSION}`;
    const problem = problemAt(['formatVersion'], `${cause}. Upgrade it to the operator's version`);
    const keys = shardOfNamed.safeParse(value).data?.resources.map(resourceKey);
    file.newer.push({ kind, keys, problem: locate(problem) });
  } else if (kind === 'RenderedGateway') {
    file.gateway = parse(renderedGateway, value, locate, file.problems);
  } else if (kind === 'RenderedShard') {
    const items = parse(shard, value, locate, file.problems)?.resources;
    addResources(file, items, locate, (index, path) => ['resources', index, ...path], 'rendered');
  } else if (kind === 'List' || kind === 'GatekeeperRuleList' || kind === 'AuditPolicyList') {
    const items = parse(list, value, locate, file.problems)?.items;
    addResources(file, items, locate, (index, path) => ['items', index, ...path]);
  } else if (kind === undefined && Topics !== undefined) {
    const topics = parse(ctripFile, value, locate, file.problems);
    const items = topics && ctripResources(topics);
    addResources(file, items, locate, (index, path) => ['Topics', index, ...ctripPath(path)]);
  } else {
    addResource(file, value, locate, 'written');
  }
}

export function parseFile(text: string, name: string): ParsedFile {
  const documents = parseDocuments(text, name);
  if (documents.length === 0) {
    // An empty file is an error, because a full disk, or an editor that truncates before it writes,
    // must not switch every rule off.
    throw RuleError.inFile(
      name,
      'the file is empty. To have no rules on purpose, write {"Topics": []}',
    );
  }
  const file: ParsedFile = {
    name,
    entries: [],
    configMaps: [],
    statesRules: false,
    statesNoRules: false,
    problems: [],
    unread: [],
    newer: [],
  };
  for (const { value, lineOf } of documents) {
    addDocument(file, value, (problem) => ({ ...problem, file: name, line: lineOf(problem.path) }));
  }
  return file;
}
