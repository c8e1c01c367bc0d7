/** Runs `browse` and `trace`. Matches go to standard output, and all else to standard error. */
import { once } from 'node:events';
import { DEFAULT_BOUNDS, searchFile, searchTopic, traceTopic } from '@kafka-gatekeeper/jobs/find';
import type { OnFound, Query, SearchProgress, SearchRequest } from '@kafka-gatekeeper/jobs/find';
import type { FoundRecord, RecordStory, SearchSummary } from '@kafka-gatekeeper/jobs/find';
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

const EXIT_ERROR = 2;
const EXIT_INTERRUPTED = 130;
const FAULTS = new Set(['skipped', 'lost', 'corrupt']);

export async function browse(file: string | undefined, flags: FindFlags): Promise<void> {
  const summary = await find(file, flags, searchTopic, (found: FoundRecord) => {
    const { line, partition, offset, state, timestamp, key, headers, value } = found;
    const record = { line, partition, offset, state, timestamp, key, headers, value };
    return flags.output === 'json' ? jsonLine(record) : `${describeRecord(record)}\n`;
  });
  finish(summary, flags, false);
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
  let hasFault = false;
  const summary = await find(
    file,
    flags,
    (request, onFound) =>
      traceTopic({ ...request, onlyOffset, audit: url === undefined ? undefined : audit }, onFound),
    (story: RecordStory) => {
      hasFault ||= Object.values((story.copy ?? story).groups).some((each) => FAULTS.has(each));
      return flags.output === 'json' ? jsonLine(story) : `${describeStory(story)}\n`;
    },
  );
  if (summary.matched > 0 && url === undefined && flags.upstream !== undefined)
    summary.notes.push("For each group's verdict, give the auditor's address with --url.");
  finish(summary, flags, hasFault);
}

async function find<Found>(
  file: string | undefined,
  flags: FindFlags,
  inTopic: (request: SearchRequest, onFound: OnFound<Found>) => Promise<SearchSummary>,
  render: (found: Found | RecordStory) => string,
): Promise<SearchSummary> {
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
  const bar = cleanUps.use(showProgress({ progress: () => progress }, detail));
  // EPIPE means that the reader of the pipe, such as `head`, has all that it wants.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') console.error(`error: cannot write the matches: ${error.message}`);
    process.exit(error.code === 'EPIPE' ? 0 : EXIT_ERROR);
  });
  async function print(found: Found | RecordStory): Promise<void> {
    bar.clear();
    if (!process.stdout.write(`${render(found)}\n`)) await once(process.stdout, 'drain');
  }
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
    const { decimalMark, dateOrder } = flags;
    const source = await openFile(file!, {
      input,
      decimalMark,
      dateOrder,
      rules: rules?.forTopic(topic)?.rules,
    });
    return await searchFile(source, query, print);
  }
  const order = flags.order ?? ((offset ?? since ?? limit) === undefined ? 'newest' : 'oldest');
  const { upstream } = choice;
  const selection = { order, partition, offset, since, until, cursor };
  return await inTopic({ ...query, upstream, topicPrefix, ...selection }, print);
}

function finish(summary: SearchSummary, flags: FindFlags, hasFault: boolean): void {
  console.error(describeSummary(summary, flags.cursor !== undefined));
  const isOpen = summary.matched === 0 && !summary.exhaustive;
  if (summary.stoppedBy === 'cancelled') process.exitCode = EXIT_INTERRUPTED;
  else if (hasFault || isOpen) process.exitCode = 1;
  // A search that was cut short may leave a read waiting for a broker or for standard input.
  if (summary.stoppedBy !== 'end') process.stdout.write('', () => process.exit());
}
