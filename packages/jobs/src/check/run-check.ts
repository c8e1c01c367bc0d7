/** The `check` command: loads rules, and tries them on the records of a file or a topic. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import { changedMeanings, didYouMean, loadRules, type RuleSet } from '@kafka-gatekeeper/rules';
import { SchemaRegistry, type RegistrySettings } from '@kafka-gatekeeper/serde';
import type { FileFormat, Source } from '../source/index.ts';
import { plural, printable } from '../text.ts';
import { checkRecords, type Reporting } from './check-records.ts';
import { noteUnreadSubjects, warnOfMisfits } from './schema-warnings.ts';

const EXIT_VIOLATIONS = 1;
const EXIT_ERROR = 2;
const TOPICS_SHOWN = 10;
const BYTE_FORMATS = new Set<FileFormat | undefined>(['base64', 'hex', 'raw']);

export interface CheckOptions extends Reporting {
  readonly rules: string;
  /** The path of the rules in force. */
  readonly against?: string;
  readonly gateway?: string;
  readonly topic?: string;
  readonly input?: FileFormat;
  readonly registry?: RegistrySettings;
}

/** The records are opened after the rules, which say how a CSV cell is read. */
export interface CheckInput {
  readonly isTopic: boolean;
  /** The error for a topic's range that holds no record. */
  readonly whenEmpty?: string;
  open(rules: readonly GatekeeperRule[]): Promise<Disposable & { source: Source }>;
}

export function chooseTopic(
  ruleSet: RuleSet,
  wanted: string | undefined,
  how = 'Choose one with --topic',
): string {
  const patterns = [...new Set(ruleSet.rules.flatMap(({ spec }) => spec.topics))];
  if (patterns.length === 0) throw new Error('there is no GatekeeperRule to check records against');
  const named =
    patterns.slice(0, TOPICS_SHOWN).join(', ') + (patterns.length > TOPICS_SHOWN ? ', …' : '');
  if (wanted === undefined) {
    if (patterns.length === 1) return patterns[0]!.replace('*', '');
    throw new Error(`the rules name several topics (${named}). ${how}`);
  }
  if (ruleSet.forTopic(wanted)) return wanted;
  throw new Error(
    `no rule matches topic ${wanted}${didYouMean(wanted, patterns) || `. The rules name ${named}`}`,
  );
}

/** Returns the exit code. Throws for bad rules or usage. With no input, it checks only the rules. */
export async function runCheck(
  input: CheckInput | undefined,
  options: CheckOptions,
): Promise<number> {
  // EPIPE means that the reader of the pipe, such as `head`, has exited. Only a list of bad records
  // is long enough to be cut short, so the exit code then reports violations.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') console.error(`error: cannot write the report: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? EXIT_VIOLATIONS : EXIT_ERROR);
  });
  const registry = options.registry && new SchemaRegistry(options.registry);
  using cleanUps = new DisposableStack();
  cleanUps.defer(() => registry?.close());
  const recordsAsJson = !input?.isTopic && !BYTE_FORMATS.has(options.input);

  async function load(path: string): Promise<RuleSet> {
    const decoding = { registry, recordsAsJson };
    const loaded = await loadRules(path, { gateway: options.gateway, decoding, trial: true });
    if (loaded.skipped.length > 0) throw new Error(loaded.skipped.join('\n'));
    return loaded;
  }

  const rules = await load(options.rules);
  if (input === undefined) return await checkRules(rules, registry, options);
  const inForce = options.against === undefined ? undefined : await load(options.against);
  const topic = chooseTopic(rules, options.topic);
  const ofTopic = rules.forTopic(topic)!.rules;
  await warnOfMisfits(rules, ofTopic);
  using opened = await input.open([...ofTopic, ...(inForce?.forTopic(topic)?.rules ?? [])]);
  const reading = { ...input, source: opened.source, hasRegistry: registry !== undefined };
  const isFine = await checkRecords({ topic, rules, inForce }, reading, options);
  return isFine ? 0 : EXIT_VIOLATIONS;
}

async function checkRules(
  ruleSet: RuleSet,
  registry: SchemaRegistry | undefined,
  options: CheckOptions,
): Promise<number> {
  if (options.against !== undefined)
    throw new Error('--against needs records: give a file, or --upstream and --topic');
  if (options.topic !== undefined) {
    chooseTopic(ruleSet, options.topic);
    console.error('warning: no record was checked. To read the topic, add --upstream HOST:PORT');
  }
  const policies = plural(ruleSet.policies.length, 'audit policy', 'audit policies');
  const loaded = `${plural(ruleSet.rules.length, 'rule')} and ${policies}`;
  if (!registry) noteUnreadSubjects(ruleSet.rules);
  const misfits = await warnOfMisfits(ruleSet, ruleSet.rules, registry);
  const state = misfits === 0 ? 'is valid' : `loads, with ${plural(misfits, 'warning')}`;
  if (options.output === 'text')
    console.log(`${options.rules} ${state}: ${loaded}, revision ${ruleSet.revision}.`);
  const changes = changedMeanings(ruleSet.rules).map((change) => `  ${printable(change)}`);
  if (changes.length > 0) {
    const list = `\nThese checks judge some records differently than version 0.1.0 did:\n${changes.join('\n')}`;
    if (options.output === 'text') console.log(list);
    else console.error(list);
  }
  return misfits > 0 ? EXIT_VIOLATIONS : 0;
}
