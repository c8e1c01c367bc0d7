import { hash } from 'node:crypto';
import type {
  AuditPolicy,
  GatekeeperRule,
  LoadedStatus,
  RenderedGateway,
} from '@kafka-gatekeeper/crds';
import { chooseDecoder, type DecoderFactory } from '@kafka-gatekeeper/serde';
import { createExplainer } from '../engine/explain.ts';
import type { Explainer } from '../engine/explain.ts';
import { createFieldReader, type FieldReader } from '../engine/field-reader.ts';
import { TopicIndex } from '../engine/topic-index.ts';
import { RuleError } from '../problem.ts';
import type { TopicValidator } from '../verdict.ts';
import { entriesForGateway } from './gateways.ts';
import type { GatewayChoice } from './gateways.ts';
import { chooseVersions } from './in-force.ts';
import type { LoadedResource } from './in-force.ts';
import { parseFile } from './parse-file.ts';
import type { ParsedFile } from './parse-file.ts';
import { readRuleFiles } from './read-files.ts';
import type { RuleFile } from './read-files.ts';

export interface LoadOptions extends GatewayChoice {
  /**
   * The rule set in force so far. It supplies the last good version of any resource from the
   * operator that can no longer be read.
   */
  readonly previous?: RuleSet;
  /** Makes the decoders that read records. The default is that of `previous`, or `chooseDecoder`. */
  readonly createDecoder?: DecoderFactory;
}

export interface RuleSet {
  /** A hash of what the files mean. Comments and layout do not change it. */
  readonly revision: string;
  readonly rules: GatekeeperRule[];
  readonly policies: AuditPolicy[];
  readonly gateway?: RenderedGateway;
  /**
   * One message for each rendered resource whose latest version could not be read, as when the
   * operator is newer than this program. The resource's last good version, if any, stays in force.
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
}

/** The part of a program's status that tells the operator which resources are in force. */
export function loadedResources(set: RuleSet): Pick<LoadedStatus, 'revision' | 'resources'> {
  const resources = [...set.rules, ...set.policies].map(({ kind, metadata }) => {
    const { namespace, name, uid, generation } = metadata;
    return { kind, namespace, name, uid, generation };
  });
  return { revision: set.revision, resources };
}

/** The parsed files and compiled resources of a rule set. The next load reuses unchanged ones. */
interface Parts {
  readonly files: Map<string, ParsedFile>;
  readonly resources: readonly LoadedResource[];
  readonly createDecoder: DecoderFactory;
}

const partsOf = new WeakMap<RuleSet, Parts>();

function buildRuleSet(path: string, texts: readonly RuleFile[], options: LoadOptions): RuleSet {
  const { previous } = options;
  const known = previous && partsOf.get(previous);
  const createDecoder = options.createDecoder ?? known?.createDecoder ?? chooseDecoder;
  const files: Parts['files'] = new Map();
  for (const { name, text } of texts) {
    const key = hash('sha256', `${name}\0${text}`);
    files.set(key, known?.files.get(key) ?? parseFile(text, name));
  }
  const parsed = [...files.values()];
  const newer = parsed.flatMap((file) => file.newer);
  const fileProblems = parsed.flatMap((file) => file.problems);
  // At start there is no last good version to fall back on, so a file that is too new is an error.
  if (!known) fileProblems.push(...newer.map(({ problem }) => problem));

  const entries = fileProblems.length > 0 ? [] : entriesForGateway(parsed, options);
  const { resources, problems, skipped } = chooseVersions(entries, parsed, known?.resources ?? []);
  problems.unshift(...fileProblems);
  if (problems.length > 0) throw new RuleError(problems);
  if (!parsed.some((file) => file.statesRules)) {
    throw RuleError.inFile(path, 'holds no rules: no .yaml, .yml or .json file here defines any');
  }

  const compiled = resources.flatMap(({ rule }) => (rule ? [rule] : []));
  const digests = resources.filter(({ rule }) => rule).map(({ digest }) => digest);
  const index = new TopicIndex(compiled, createDecoder);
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
      return rules.length === 0 ? undefined : createExplainer(rules, topic, createDecoder);
    },
    fieldReader(rule, fieldNames) {
      const found = compiled.find(({ source }) => source === rule)!;
      return createFieldReader(found, fieldNames, createDecoder);
    },
  };
  partsOf.set(ruleSet, { files, resources, createDecoder });
  return ruleSet;
}

/** Loads rules from text, or throws a RuleError. The file name is used only in error messages. */
export function parseRules(text: string, fileName: string, options: LoadOptions = {}): RuleSet {
  return buildRuleSet(fileName, [{ name: fileName, text }], { trial: true, ...options });
}

/** Loads a file or a directory, or throws a RuleError. */
export async function loadRules(path: string, options: LoadOptions = {}): Promise<RuleSet> {
  return buildRuleSet(path, await readRuleFiles(path), options);
}
