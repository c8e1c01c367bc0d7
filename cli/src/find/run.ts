/** Runs `browse` and `trace`. Matches go to standard output, and all else to standard error. */
import { DEFAULT_BOUNDS, searchFile, searchTopic, traceTopic } from '@kafka-gatekeeper/jobs/find';
import type { Query, SearchProgress, SearchRequest } from '@kafka-gatekeeper/jobs/find';
import type { SearchSummary, TraceResult } from '@kafka-gatekeeper/jobs/find';
import { openFile } from '@kafka-gatekeeper/jobs/source';
import type { PartitionList } from '@kafka-gatekeeper/ledger/view';
import { loadRules } from '@kafka-gatekeeper/rules';
import { SchemaRegistry } from '@kafka-gatekeeper/serde';
import { readLoadedAudit } from '../audit/api.ts';
import { showProgress } from '../progress-bar.ts';
import { registrySettings } from '../registry-options.ts';
import { chosenTopic } from '../source-options.ts';
import type { FindFlags } from './options.ts';
import { describeRecord, describeStory, describeSummary, jsonLine } from './render.ts';

export interface TraceFlags extends FindFlags {
  url?: string;
  tokenFile?: string;
}

const EXIT_INTERRUPTED = 130;
const FAULTS = new Set(['skipped', 'lost', 'corrupt']);

export async function browse(file: string | undefined, flags: FindFlags): Promise<void> {
  const result = await find(file, flags, searchTopic);
  const records =
    'records' in result
      ? result.records
      : result.stories.map(({ line, timestamp, key, headers, value }) => ({
          line,
          timestamp,
          key,
          headers,
          value,
        }));
  for (const record of records)
    console.log(flags.output === 'json' ? jsonLine(record) : `${describeRecord(record)}\n`);
  finish(result, flags, false);
}

export async function trace(file: string | undefined, flags: TraceFlags): Promise<void> {
  const { url, tokenFile, where, key, offset } = flags;
  if ((where ?? key ?? offset) === undefined)
    throw new Error('say which record, with --where, --key, or --partition and --offset');
  if (url !== undefined && flags.upstream === undefined)
    throw new Error('--url needs --upstream and --topic: a record in a file has no verdicts');
  const audit = (topic: string): Promise<PartitionList> =>
    readLoadedAudit({ url: url!, tokenFile }, `partitions?topic=${encodeURIComponent(topic)}`);
  // An offset alone names one record, and is not where a search starts.
  const onlyOffset = (where ?? key) === undefined;
  const result = await find(file, flags, (request) =>
    traceTopic({ ...request, onlyOffset, audit: url === undefined ? undefined : audit }),
  );
  for (const story of result.stories)
    console.log(flags.output === 'json' ? jsonLine(story) : `${describeStory(story)}\n`);
  if (url === undefined && flags.upstream !== undefined)
    result.notes.push("For each group's verdict, give the auditor's address with --url.");
  const verdicts = result.stories.flatMap(({ groups, copy }) =>
    Object.values(copy?.groups ?? groups),
  );
  finish(
    result,
    flags,
    verdicts.some((verdict) => FAULTS.has(verdict)),
  );
}

async function find<Result>(
  file: string | undefined,
  flags: FindFlags,
  inTopic: (request: SearchRequest) => Promise<Result>,
): Promise<Result | TraceResult> {
  const { where, key, partition, offset, since, until, limit, cursor, topicPrefix, input } = flags;
  const choice = chosenTopic(file, flags, 'kafka-gatekeeper-find');
  if (!choice && file === undefined) throw new Error('give a file, or --upstream and --topic');
  if (!choice && (partition ?? offset ?? cursor ?? flags.order) !== undefined)
    throw new Error('--partition, --offset, --order and --cursor need --upstream and --topic');
  if (offset !== undefined && partition === undefined)
    throw new Error('--offset needs --partition');
  if (flags.rules !== undefined && flags.topic === undefined)
    throw new Error('--rules needs --topic, to say which rules apply');

  using cleanUps = new DisposableStack();
  const settings = registrySettings(flags);
  const registry = settings && cleanUps.adopt(new SchemaRegistry(settings), (it) => it.close());
  const recordsAsJson = !choice && !['base64', 'hex', 'raw'].includes(input ?? 'json');
  const options = { gateway: flags.gateway, decoding: { registry, recordsAsJson } };
  const rules = flags.rules === undefined ? undefined : await loadRules(flags.rules, options);
  const topic = flags.topic ?? '';
  const bounds = {
    records: limit ?? DEFAULT_BOUNDS.records,
    matches: flags.maxMatches ?? limit ?? DEFAULT_BOUNDS.matches,
    bytes: flags.maxBytes ?? DEFAULT_BOUNDS.bytes,
    ms: flags.timeout ?? DEFAULT_BOUNDS.ms,
  };
  const interrupt = new AbortController();
  // A second Ctrl-C finds no listener, and ends the process at once.
  process.once('SIGINT', () => interrupt.abort());
  let progress: SearchProgress = { done: 0, total: undefined, scanned: 0, matched: 0 };
  const detail = (): string => `${progress.scanned} read, ${progress.matched} matched`;
  cleanUps.use(showProgress({ progress: () => progress }, detail));
  const query: Query = {
    topic,
    where,
    key,
    rules,
    registry,
    bounds,
    signal: interrupt.signal,
    onProgress: (latest) => (progress = latest),
  };

  if (!choice) {
    const source = await openFile(file!, { input, rules: rules?.forTopic(topic)?.rules });
    return await searchFile(source, query);
  }
  const order = flags.order ?? ((offset ?? since ?? limit) === undefined ? 'newest' : 'oldest');
  const { upstream } = choice;
  return await inTopic({
    ...query,
    upstream,
    topicPrefix,
    order,
    partition,
    offset,
    since,
    until,
    cursor,
  });
}

function finish(summary: SearchSummary, flags: FindFlags, hasFault: boolean): void {
  console.error(describeSummary(summary, flags.cursor !== undefined));
  const isOpen = summary.matched === 0 && !summary.exhaustive;
  if (summary.stoppedBy === 'cancelled') process.exitCode = EXIT_INTERRUPTED;
  else if (hasFault || isOpen) process.exitCode = 1;
  // A search that was cut short may leave a read waiting for a broker or for standard input.
  if (summary.stoppedBy !== 'end') process.stdout.write('', () => process.exit());
}
