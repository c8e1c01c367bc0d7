/** One file to the resources in it, whichever of the formats it has. */
import {
  auditPolicy,
  gatekeeperRule,
  RENDERED_FORMAT_VERSION,
  renderedGateway,
  renderedShard,
} from '@kafka-gatekeeper/crds';
import type { RenderedGateway, Resource } from '@kafka-gatekeeper/crds';
import { z } from 'zod';
import { problemAt, RuleError } from '../problem.ts';
import type { FileProblem, Problem } from '../problem.ts';
import { didYouMean } from '../suggest.ts';
import { ctripFile, ctripPath, ctripResources } from './ctrip.ts';
import { parseDocuments } from './documents.ts';
import { describeValue, parseWith } from './schema-problems.ts';

/** Turns a place in a value into a place in its file. */
export type Locate = (problem: Problem) => FileProblem;

export interface Entry {
  readonly resource: Resource;
  /** From the operator, which has already decided that it may be in force. */
  readonly rendered: boolean;
  readonly locate: Locate;
}

export interface ParsedFile {
  readonly entries: Entry[];
  gateway?: RenderedGateway;
  /** Whether it says what the rules are, even if that is "none". */
  statesRules: boolean;
  readonly problems: FileProblem[];
  /** Faults of single rendered resources, which must not stop the others. */
  readonly skipped: FileProblem[];
}

const RESOURCE_KINDS = ['GatekeeperRule', 'AuditPolicy'];
const list = z.looseObject({ items: z.array(z.unknown()) });
const shard = renderedShard.extend({ resources: z.array(z.unknown()) });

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
    return problemAt(
      [],
      `expected a GatekeeperRule or an AuditPolicy, but this is ${describeValue(value)}`,
    );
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

function addResource(file: ParsedFile, value: unknown, locate: Locate, rendered: boolean): void {
  const problems = rendered ? file.skipped : file.problems;
  const kind = (value as { kind?: string } | null)?.kind ?? '';
  if (!RESOURCE_KINDS.includes(kind)) return void problems.push(locate(kindProblem(value)));
  const schema = kind === 'AuditPolicy' ? auditPolicy : gatekeeperRule;
  const resource = parse<Resource>(schema, value, locate, problems);
  if (resource) file.entries.push({ resource, rendered, locate });
}

function addDocument(file: ParsedFile, value: unknown, locate: Locate): void {
  const { kind, formatVersion, Topics } = value as Record<string, unknown>;
  const isRendered = kind === 'RenderedShard' || kind === 'RenderedGateway';
  file.statesRules ||= kind !== 'RenderedGateway';
  if (isRendered && typeof formatVersion === 'number' && formatVersion > RENDERED_FORMAT_VERSION) {
    const cause = `is ${formatVersion}, and this kafka-gatekeeper reads up to ${RENDERED_FORMAT_VERSION}`;
    file.problems.push(
      locate(problemAt(['formatVersion'], `${cause}. Upgrade it to the operator's version`)),
    );
  } else if (kind === 'RenderedGateway') {
    file.gateway = parse(renderedGateway, value, locate, file.problems);
  } else if (kind === 'RenderedShard') {
    parse(shard, value, locate, file.problems)?.resources.forEach((item, index) => {
      addResource(
        file,
        item,
        within(locate, (path) => ['resources', index, ...path]),
        true,
      );
    });
  } else if (kind === 'List' || kind === 'GatekeeperRuleList' || kind === 'AuditPolicyList') {
    parse(list, value, locate, file.problems)?.items.forEach((item, index) => {
      addResource(
        file,
        item,
        within(locate, (path) => ['items', index, ...path]),
        false,
      );
    });
  } else if (kind === undefined && Topics !== undefined) {
    ctripResources(parse(ctripFile, value, locate, file.problems) ?? { Topics: [] }).forEach(
      (item, index) => {
        addResource(
          file,
          item,
          within(locate, (path) => ['Topics', index, ...ctripPath(path)]),
          false,
        );
      },
    );
  } else {
    addResource(file, value, locate, false);
  }
}

export function parseFile(text: string, name: string): ParsedFile {
  const documents = parseDocuments(text, name);
  if (documents.length === 0) {
    // A writer that truncates first, or a full disk, must not switch every rule off.
    throw RuleError.inFile(
      name,
      'the file is empty. To have no rules on purpose, write {"Topics": []}',
    );
  }
  const file: ParsedFile = { entries: [], statesRules: false, problems: [], skipped: [] };
  for (const { value, lineOf } of documents) {
    addDocument(file, value, (problem) => ({ ...problem, file: name, line: lineOf(problem.path) }));
  }
  return file;
}
