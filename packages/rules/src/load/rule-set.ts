import { hash } from 'node:crypto';
import { qualifiedName } from '@kafka-gatekeeper/crds';
import type {
  AuditPolicy,
  GatekeeperRule,
  LoadedStatus,
  RenderedGateway,
} from '@kafka-gatekeeper/crds';
import { checkDeadLetter, compileRule } from '../engine/compile-rule.ts';
import type { CompiledRule } from '../engine/compile-rule.ts';
import { createExplainer } from '../engine/explain.ts';
import type { Explainer } from '../engine/explain.ts';
import { TopicIndex } from '../engine/topic-index.ts';
import { describeProblem, problemAt, RuleError } from '../problem.ts';
import type { FileProblem } from '../problem.ts';
import type { TopicValidator } from '../verdict.ts';
import { parseFile } from './parse-file.ts';
import type { Entry, ParsedFile } from './parse-file.ts';
import { readRuleFiles } from './read-files.ts';
import type { RuleFile } from './read-files.ts';

export interface RuleSet {
  /** A hash of what the files mean. Comments and layout do not change it. */
  readonly revision: string;
  readonly rules: GatekeeperRule[];
  readonly policies: AuditPolicy[];
  readonly gateway?: RenderedGateway;
  /** Why rendered resources were left out, as when the operator is newer than this program. */
  readonly skipped: readonly string[];
  /** Nothing if no rule matches the topic. */
  forTopic(topic: string): TopicValidator | undefined;
  /** The same verdicts with the values behind them. Not for logs. */
  explainer(topic: string): Explainer | undefined;
}

/** What a program tells the operator of the rules that it has in force. */
export function loadedResources(set: RuleSet): Pick<LoadedStatus, 'revision' | 'resources'> {
  const resources = [...set.rules, ...set.policies].map(({ kind, metadata }) => {
    const { namespace, name, uid, generation } = metadata;
    return { kind, namespace, name, uid, generation };
  });
  return { revision: set.revision, resources };
}

/** What a set was built from, by content, for the next load to reuse. */
interface Parts {
  readonly files: Map<string, ParsedFile>;
  readonly rules: Map<string, CompiledRule>;
}

const partsOf = new WeakMap<RuleSet, Parts>();

/** While a resource moves between shards, it is briefly in both. */
function distinct(entries: readonly Entry[], problems: FileProblem[]): Entry[] {
  const byName = new Map<string, Entry>();
  for (const entry of entries) {
    const { kind, metadata } = entry.resource;
    const name = `${kind} ${qualifiedName(metadata)}`;
    const other = byName.get(name);
    if (other && !(other.rendered && entry.rendered)) {
      const { file, line } = other.locate(problemAt([], ''));
      const message = `${name} is already defined in ${file}${line ? `, line ${line}` : ''}`;
      problems.push(entry.locate(problemAt(['metadata', 'name'], message)));
    } else if (!other || (metadata.generation ?? 0) > (other.resource.metadata.generation ?? 0)) {
      byName.set(name, entry);
    }
  }
  // The first violated rule names a record's owner, and that must not depend on the sharding.
  const rendered = [...byName.keys()].filter((name) => byName.get(name)!.rendered).sort();
  const written = [...byName.values()].filter((entry) => !entry.rendered);
  return [...written, ...rendered.map((name) => byName.get(name)!)];
}

function compileAll(
  entries: readonly Entry[],
  known: Parts | undefined,
  faults: { problems: FileProblem[]; skipped: FileProblem[] },
): Parts['rules'] {
  const all = entries.flatMap(({ resource }) =>
    resource.kind === 'GatekeeperRule' ? [resource] : [],
  );
  const compiled: Parts['rules'] = new Map();
  for (const { resource, rendered, locate } of entries) {
    if (resource.kind !== 'GatekeeperRule') continue;
    const key = hash('sha256', JSON.stringify(resource));
    const unchanged = known?.rules.get(key);
    const { rule, problems } = unchanged
      ? { rule: unchanged, problems: [] }
      : compileRule(resource);
    if (!rendered) problems.push(...checkDeadLetter(resource, all));
    if (problems.length === 0) compiled.set(key, rule);
    const named = problems.map((problem) =>
      rendered ? { ...problem, message: `rule ${rule.name}: ${problem.message}` } : problem,
    );
    faults[rendered ? 'skipped' : 'problems'].push(...named.map(locate));
  }
  return compiled;
}

function buildRuleSet(path: string, texts: readonly RuleFile[], previous?: RuleSet): RuleSet {
  const known = previous && partsOf.get(previous);
  const files: Parts['files'] = new Map();
  for (const { name, text } of texts) {
    const key = hash('sha256', `${name}\0${text}`);
    files.set(key, known?.files.get(key) ?? parseFile(text, name));
  }
  const parsed = [...files.values()];
  const problems = parsed.flatMap((file) => file.problems);
  const skipped = parsed.flatMap((file) => file.skipped);
  const entries = distinct(
    parsed.flatMap((file) => file.entries),
    problems,
  );
  const compiled = compileAll(entries, known, { problems, skipped });
  if (problems.length > 0) throw new RuleError(problems);
  if (!parsed.some((file) => file.statesRules)) {
    throw RuleError.inFile(path, 'holds no rules: no .yaml, .yml or .json file here defines any');
  }

  const index = new TopicIndex([...compiled.values()]);
  const policies = entries.flatMap(({ resource }) =>
    resource.kind === 'AuditPolicy' ? [resource] : [],
  );
  const gateway = parsed.findLast((file) => file.gateway)?.gateway;
  const ruleSet: RuleSet = {
    revision: hash('sha256', JSON.stringify([[...compiled.keys()], policies, gateway])).slice(
      0,
      16,
    ),
    rules: [...compiled.values()].map(({ source }) => source),
    policies,
    gateway,
    skipped: skipped.map(describeProblem),
    forTopic: (topic) => index.forTopic(topic),
    explainer(topic) {
      const rules = index.rulesFor(topic);
      return rules.length === 0 ? undefined : createExplainer(rules, topic);
    },
  };
  partsOf.set(ruleSet, { files, rules: compiled });
  return ruleSet;
}

/** Throws a RuleError. The file name is only for its messages. */
export function parseRules(text: string, fileName: string): RuleSet {
  return buildRuleSet(fileName, [{ name: fileName, text }]);
}

/** Loads a file or a directory, or throws a RuleError. What `previous` has compiled is reused. */
export async function loadRules(path: string, previous?: RuleSet): Promise<RuleSet> {
  return buildRuleSet(path, await readRuleFiles(path), previous);
}
