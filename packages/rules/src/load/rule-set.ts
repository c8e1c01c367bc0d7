import { hash } from 'node:crypto';
import type {
  AuditPolicy,
  GatekeeperRule,
  LoadedStatus,
  RenderedGateway,
} from '@kafka-gatekeeper/crds';
import type { Decoding } from '../engine/decoders.ts';
import { createExplainer } from '../engine/explain.ts';
import type { Explainer } from '../engine/explain.ts';
import { createFieldReader, type FieldReader } from '../engine/field-reader.ts';
import { TopicIndex } from '../engine/topic-index.ts';
import { ListFiles } from '../lists/list-files.ts';
import { declaredLists, readFileLists, readManifestLists } from '../lists/read-lists.ts';
import type { DeclaredList, ListLookup, ListResult } from '../lists/read-lists.ts';
import { pastedJsonFor, type PastedJson } from '../pasted-json/pasted-json.ts';
import { RuleError, type FileProblem } from '../problem.ts';
import { compareWithSchemas } from '../schema-fit/compare.ts';
import type { LatestSchemas } from '../schema-fit/rule-schemas.ts';
import type { TopicValidator } from '../verdict.ts';
import { entriesForGateway } from './gateways.ts';
import type { GatewayChoice } from './gateways.ts';
import { chooseVersions } from './in-force.ts';
import type { LoadedResource } from './in-force.ts';
import type { ResourceEntry } from './parse-file.ts';
import { parseFiles, type ParsedFiles } from './parse-files.ts';
import { readRuleFiles } from './read-files.ts';
import type { RuleFile } from './read-files.ts';

export interface LoadOptions extends GatewayChoice {
  /**
   * The rule set in force so far. It supplies the last good version of any resource from the
   * operator that can no longer be read.
   */
  readonly previous?: RuleSet;
  /** How records are read. The default is that of `previous`, or else to have no registry. */
  readonly decoding?: Decoding;
  /** Remembers the list files that this load reads. The default is that of `previous`. */
  readonly listFiles?: ListFiles;
}

export interface RuleSet {
  /** A hash of what the files mean, with the entries of their lists. Comments and layout do not change it. */
  readonly revision: string;
  readonly rules: GatekeeperRule[];
  readonly policies: AuditPolicy[];
  readonly gateway?: RenderedGateway;
  /**
   * One message for each rendered resource whose latest version could not be read, as when the
   * operator is newer than this program. The resource's last good version, if any, stays in force.
   * Also one for each list that can no longer be read, and so keeps its last good entries.
   */
  readonly skipped: readonly string[];
  /** Returns undefined if no rule matches the topic. */
  forTopic(topic: string): TopicValidator | undefined;
  /**
   * Returns a validator that adds the record's field values to each violation. Never log those
   * values, as they may be private. Returns undefined if no rule matches the topic.
   */
  explainer(topic: string): Explainer | undefined;
  /** Returns a reader of some declared fields of one of `rules`, for the rule's monitors. */
  fieldReader(rule: GatekeeperRule, fieldNames: readonly string[]): FieldReader;
  /**
   * Warns of what one of `rules` names and its schemas lack. It asks the registry that the rules
   * were loaded with, unless it is given another, and rejects if that gives no answer.
   */
  schemaProblems(rule: GatekeeperRule, registry?: LatestSchemas): Promise<FileProblem[]>;
  /**
   * Reads the JSON that a person gives for a topic's records, if those are Avro or Protobuf. It
   * rejects if the registry gives no answer.
   */
  pastedJson(topic: string): Promise<PastedJson | undefined>;
}

/** The part of a program's status that tells the operator which resources are in force. */
export function loadedResources(set: RuleSet): Pick<LoadedStatus, 'revision' | 'resources'> {
  const resources = [...set.rules, ...set.policies].map(({ kind, metadata }) => {
    const { namespace, name, uid, generation, listEdition } = metadata;
    return { kind, namespace, name, uid, generation, listEdition };
  });
  return { revision: set.revision, resources };
}

/** The parsed files and compiled resources of a rule set. The next load reuses unchanged ones. */
interface Parts {
  readonly files: ParsedFiles;
  readonly listFiles: ListFiles;
  readonly resources: readonly LoadedResource[];
  readonly decoding: Decoding;
}

const partsOf = new WeakMap<RuleSet, Parts>();

export function listFilesOf(ruleSet: RuleSet): ListFiles {
  return partsOf.get(ruleSet)!.listFiles;
}

/** Parsed rule files, before their lists are read and their rules are compiled. */
interface Draft extends Pick<Parts, 'files' | 'listFiles'> {
  /** The resources for the chosen gateway. */
  readonly entries: readonly ResourceEntry[];
}

function draftOf(texts: readonly RuleFile[], options: LoadOptions): Draft {
  const known = options.previous && partsOf.get(options.previous);
  const files = parseFiles(texts, known?.files);
  const parsed = [...files.values()];
  const fileProblems = parsed.flatMap((file) => file.problems);
  // At start there is no last good version to fall back on, so a file that is too new is an error.
  if (!known) fileProblems.push(...parsed.flatMap(({ newer }) => newer.map((it) => it.problem)));
  if (fileProblems.length > 0) throw new RuleError(fileProblems);
  const listFiles = options.listFiles ?? known?.listFiles ?? new ListFiles();
  return { files, listFiles, entries: entriesForGateway(parsed, options) };
}

function buildRuleSet(
  path: string,
  { files, listFiles, entries }: Draft,
  lookUp: ListLookup,
  options: LoadOptions,
): RuleSet {
  const { previous } = options;
  const known = previous && partsOf.get(previous);
  const decoding = options.decoding ?? known?.decoding ?? {};
  const parsed = [...files.values()];
  const newer = parsed.flatMap((file) => file.newer);
  const before = known?.resources ?? [];
  const { resources, problems, skipped } = chooseVersions(entries, parsed, before, lookUp);
  if (problems.length > 0) throw new RuleError(problems);
  if (!parsed.some((file) => file.statesRules)) {
    throw RuleError.inFile(path, 'holds no rules: no .yaml, .yml or .json file here defines any');
  }

  const compiled = resources.flatMap(({ rule }) => (rule ? [rule] : []));
  const digests = resources.filter(({ rule }) => rule).map(({ digest }) => digest);
  const index = new TopicIndex(compiled, decoding);
  const policies = resources.flatMap(({ entry: { resource } }) =>
    resource.kind === 'AuditPolicy' ? [resource] : [],
  );
  const gateway = newer.some(({ kind }) => kind === 'RenderedGateway')
    ? previous?.gateway
    : parsed.findLast((file) => file.gateway)?.gateway;
  const ruleSet: RuleSet = {
    revision: hash('sha256', JSON.stringify([digests, policies, gateway])).slice(0, 16),
    rules: compiled.map(({ source }) => source),
    policies,
    gateway,
    skipped,
    forTopic: (topic) => index.forTopic(topic),
    explainer(topic) {
      const rules = index.rulesFor(topic);
      return rules.length === 0 ? undefined : createExplainer(rules, topic, decoding);
    },
    fieldReader(rule, fieldNames) {
      const found = compiled.find(({ source }) => source === rule)!;
      return createFieldReader(found, fieldNames, decoding);
    },
    async schemaProblems(source, registry = decoding.registry) {
      const { rule, entry } = resources.find((each) => each.rule?.source === source)!;
      return (await compareWithSchemas(rule!, registry)).map(entry.locate);
    },
    pastedJson: (topic) => pastedJsonFor(index.rulesFor(topic), topic, decoding.registry),
  };
  partsOf.set(ruleSet, { files, listFiles, resources, decoding });
  return ruleSet;
}

function withManifests({ files, entries }: Draft, otherwise: ListLookup): Promise<ListLookup> {
  const manifests = [...files.values()].flatMap(({ configMaps }) => configMaps);
  return readManifestLists(entries.flatMap(declaredLists), manifests, otherwise);
}

/**
 * Loads rules from text, or throws a RuleError. The file name is used only in error messages. The
 * rules' lists must have `values`.
 */
export function parseRules(text: string, fileName: string, options: LoadOptions = {}): RuleSet {
  const draft = draftOf([{ name: fileName, text }], { trial: true, ...options });
  return buildRuleSet(fileName, draft, () => 'must give its entries as values here', options);
}

/**
 * As `parseRules`, but a list may also be in a ConfigMap whose manifest is in the text. No file is
 * ever opened: `borrow` gives the entries of any other list, or says why it has none.
 */
export async function parsePastedRules(
  text: string,
  fileName: string,
  borrow: (list: Pick<DeclaredList, 'rule' | 'source'>) => ListResult,
  decoding?: Decoding,
): Promise<RuleSet> {
  const draft = draftOf([{ name: fileName, text }], { trial: true });
  return buildRuleSet(fileName, draft, await withManifests(draft, borrow), { decoding });
}

/** Loads a file or a directory, or throws a RuleError. */
export async function loadRules(path: string, options: LoadOptions = {}): Promise<RuleSet> {
  const draft = draftOf(await readRuleFiles(path), options);
  const inFiles = await readFileLists(draft.entries.flatMap(declaredLists), draft.listFiles);
  return buildRuleSet(path, draft, await withManifests(draft, inFiles), options);
}
