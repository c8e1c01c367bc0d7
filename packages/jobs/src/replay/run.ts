/**
 * One pass over the letters, which `replay` and `dead-letters` share. Withheld records
 * are read from their source topic. Dead letters supply the records that were refused, or
 * that retention has deleted.
 */
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { KafkaClient, type PartitionRange } from '@kafka-gatekeeper/kafka';
import { REPLAY_CLIENT_ID } from '@kafka-gatekeeper/stored';
import { ReplayJournal } from './journal.ts';
import { LatestByKey } from './latest-by-key.ts';
import { previewLetters, deadLetterRanges, takeLetters } from './letter-topics.ts';
import { Outbox } from './outbox.ts';
import { ReplaySender } from './sender.ts';
import { findSources, letterTopicsOf, type ReplayScope } from './sources.ts';
import type { ReplaySummary } from './summary.ts';
import { TopicReplay, type ReplayRun, type SourceTopic } from './topic-replay.ts';
import type { ReplaySelection } from './triage.ts';

export interface RunOptions extends ReplayScope, ReplaySelection {
  /** If this is set, the run writes neither records nor fates, and fences no other run. */
  readonly dryRun?: boolean;
  /** Who runs the command, for the journal. */
  readonly by?: string;
  readonly progress?: (summary: ReplaySummary) => void;
}

export function emptySummary(rules: RuleSet, options: RunOptions): ReplaySummary {
  const letterTopics = letterTopicsInScope(rules, options);
  return {
    topic: letterTopics.length === 1 ? letterTopics[0] : undefined,
    topics: [],
    dryRun: options.dryRun ?? false,
    total: 0,
    searched: 0,
    read: 0,
    replayed: 0,
    repaired: 0,
    skipped: {},
    left: [],
    previews: [],
    problems: [],
    notes: [],
  };
}

export async function runOverLetters(
  rules: RuleSet,
  options: RunOptions,
  work: Pick<ReplayRun, 'summary' | 'selects' | 'repairer' | 'take'>,
): Promise<void> {
  const { summary } = work;
  const sends = work.take === undefined;
  const upstream = { ...options.upstream, clientId: REPLAY_CLIENT_ID };
  await using cleanUps = new AsyncDisposableStack();
  const kafka = cleanUps.adopt(new KafkaClient(upstream), (client) => client.close());
  const journal = new ReplayJournal(kafka, options.topicPrefix);
  const run: ReplayRun = {
    ...work,
    journal,
    selection: options,
    progress: () => options.progress?.(summary),
  };

  // The dead-letter topics' end offsets are read first, so that each letter's original lies before
  // the end offset that is then read for its source topic.
  const letterRanges: PartitionRange[] = [];
  for (const topic of letterTopicsInScope(rules, options))
    letterRanges.push(...(await deadLetterRanges(kafka, topic, summary)));
  const sources = await findSources(kafka, rules, options, summary, { comparesRules: sends });
  for (const { reader } of sources) cleanUps.defer(() => reader.close());

  if (!options.dryRun) await journal.create();
  const replays = new Map<string, TopicReplay>();
  for (const source of sources) {
    const sender = options.dryRun
      ? undefined
      : new ReplaySender({ ...options, upstream }, source, journal);
    cleanUps.defer(() => sender?.close());
    await sender?.takeOver();
    replays.set(source.name, new TopicReplay(run, source, outboxFor(source, sender, summary)));
  }
  await journal.load();

  const ranges = letterRanges.concat([...replays.values()].flatMap((each) => each.rangesToSearch));
  summary.total = ranges.reduce((sum, { begin, end }) => sum + end - begin, 0);
  for (const each of replays.values()) await each.takeWithheld();
  const letters = { kafka, rules, sourceTopic: options.sourceTopic, run, replays };
  if (sends) await previewLetters(letters, letterRanges);
  await takeLetters(letters, letterRanges);
  for (const { outbox } of replays.values()) await outbox.finish();
}

function letterTopicsInScope(rules: RuleSet, { topic, sourceTopic }: ReplayScope): string[] {
  const all = rules.rules.flatMap(({ spec }) => spec.deadLetter?.topic ?? []);
  if (topic === undefined)
    return [...new Set(sourceTopic ? letterTopicsOf(rules, sourceTopic) : all)];
  if (all.includes(topic)) return [topic];
  const named = [...new Set(all)].join(', ') || 'there is none';
  throw new Error(
    `--topic must be one of the rules' dead-letter topics (${named}); --source-topic names a source`,
  );
}

function outboxFor(
  { name, reader, compacted }: SourceTopic,
  sender: ReplaySender | undefined,
  summary: ReplaySummary,
): Outbox {
  const compaction =
    compacted === false
      ? undefined
      : { latest: new LatestByKey(reader, name), certain: compacted === true };
  return new Outbox({ topic: name, summary, sender, compaction });
}
