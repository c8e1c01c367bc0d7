/** Reads the dead-letter topics, and hands each letter to the source topic that it names. */
import type { RuleSet } from '@kafka-gatekeeper/rules';
import {
  hasCode,
  readRanges,
  partitionRanges,
  type KafkaClient,
  type PartitionRange,
} from '@kafka-gatekeeper/kafka';
import { ErrorCode } from '@kafka-gatekeeper/wire';
import { openLetter, type Letter } from './letters.ts';
import { letterTopicsOf } from './sources.ts';
import { addProblem, countSkipped, type ReplaySummary, type SkipReason } from './summary.ts';
import type { ReplayRun, TopicReplay } from './topic-replay.ts';

export interface LetterContext {
  readonly kafka: KafkaClient;
  readonly rules: RuleSet;
  readonly sourceTopic?: string;
  readonly run: ReplayRun;
  readonly replays: ReadonlyMap<string, TopicReplay>;
}

type Routed = { letter: Letter; replay: TopicReplay } | SkipReason;

/**
 * The offset ranges of a dead-letter topic. A topic that is missing or may not be read has none, so
 * that the source topics are still replayed.
 */
export async function deadLetterRanges(
  kafka: KafkaClient,
  topic: string,
  summary: ReplaySummary,
): Promise<PartitionRange[]> {
  try {
    const ranges = await partitionRanges(kafka, topic);
    summary.topics.push(topic);
    return ranges;
  } catch (error) {
    if (!hasCode(error, ErrorCode.UNKNOWN_TOPIC_OR_PARTITION))
      cannotReadLetters(topic, error, summary);
    return [];
  }
}

/**
 * A first pass over the dead letters, which finds the refused records that their producers have
 * since sent again with success.
 */
export async function previewLetters(
  context: LetterContext,
  ranges: readonly PartitionRange[],
): Promise<void> {
  for await (const fetched of routedLetters(context, ranges)) {
    for (const routed of fetched)
      if (typeof routed !== 'string') await routed.replay.preview(routed.letter);
  }
  for (const replay of context.replays.values()) await replay.findResent();
}

export async function takeLetters(
  context: LetterContext,
  ranges: readonly PartitionRange[],
): Promise<void> {
  const { summary } = context.run;
  for await (const fetched of routedLetters(context, ranges)) {
    for (const routed of fetched) {
      if (typeof routed === 'string') countSkipped(summary, routed);
      else await routed.replay.takeLetter(routed.letter);
    }
    for (const { outbox } of context.replays.values()) await outbox.flush();
    summary.read += fetched.length;
    summary.searched += fetched.length;
    context.run.progress();
  }
}

async function* routedLetters(
  context: LetterContext,
  ranges: readonly PartitionRange[],
): AsyncGenerator<Routed[]> {
  for (const range of ranges) {
    try {
      for await (const records of readRanges(context.kafka, [range])) {
        yield records.map((record) => route(context, openLetter(range.topic, record)));
      }
    } catch (error) {
      cannotReadLetters(range.topic, error, context.run.summary);
    }
  }
}

function route({ rules, sourceTopic, replays }: LetterContext, letter: Letter | undefined): Routed {
  if (letter === undefined) return 'unreadable';
  const { topic } = letter.source;
  if (sourceTopic !== undefined && topic !== sourceTopic) return 'otherTopic';
  // The source topic's rules must name this dead-letter topic. Otherwise anyone who may write a
  // dead letter could write to any topic with replay's credentials.
  const replay = letterTopicsOf(rules, topic).includes(letter.foundIn) && replays.get(topic);
  return replay ? { letter, replay } : 'unclaimed';
}

function cannotReadLetters(topic: string, error: unknown, summary: ReplaySummary): void {
  if (!hasCode(error, ErrorCode.TOPIC_AUTHORIZATION_FAILED)) throw error;
  addProblem(
    summary,
    `Cannot read ${topic}, so replay saw no refused record. It needs Read on that topic.`,
  );
}
