import { loadRules, type RuleSet } from '@kafka-gatekeeper/rules';
import { KafkaClient, type ConnectionOptions } from '@kafka-gatekeeper/wire';
import { Journal } from './journal.ts';
import { readCommitted, spansOf } from './read-committed.ts';
import { triage, type Revived, type Selection, type Skip } from './triage.ts';

/** Keeps each partition's share under a broker's default limit of 1 MB. */
const TRANSACTION_BYTES = 512 << 10;

export interface ReplayOptions extends Omit<Selection, 'topic'> {
  readonly upstream: ConnectionOptions;
  readonly rulesPath: string;
  readonly topic?: string;
  readonly topicPrefix: string;
  readonly dryRun?: boolean;
  progress(summary: ReplaySummary): void;
}

export interface ReplaySummary {
  readonly topic: string;
  readonly dryRun: boolean;
  /** The offsets that the topic spanned at the start. */
  readonly total: number;
  read: number;
  replayed: number;
  readonly skipped: Partial<Record<Skip, number>>;
}

export async function replay(options: ReplayOptions): Promise<ReplaySummary> {
  const rules = await loadRules(options.rulesPath);
  const topic = deadLetterTopic(rules, options.topic);
  const dryRun = options.dryRun ?? false;
  const kafka = new KafkaClient(options.upstream);
  const journal = new Journal(kafka, options.upstream, options.topicPrefix, topic);
  try {
    const spans = await spansOf(kafka, topic);
    const total = spans.reduce((sum, { begin, end }) => sum + end - begin, 0);
    const summary: ReplaySummary = { topic, dryRun, total, read: 0, replayed: 0, skipped: {} };
    if (!dryRun) await journal.takeOver();
    const done = await journal.replayedIds();

    for await (const letters of readCommitted(kafka, spans)) {
      const revived: Revived[] = [];
      for (const letter of letters) {
        const decision = triage(letter, rules, { ...options, topic }, done);
        if (typeof decision === 'string') {
          summary.skipped[decision] = (summary.skipped[decision] ?? 0) + 1;
        } else {
          done.add(decision.source.id);
          revived.push(decision);
        }
      }
      if (!dryRun) for (const records of inTransactions(revived)) await journal.commit(records);
      summary.replayed += revived.length;
      summary.read += letters.length;
      options.progress(summary);
    }
    return summary;
  } finally {
    kafka.close();
    await journal.close();
  }
}

function deadLetterTopic({ rules }: RuleSet, given: string | undefined): string {
  const named = [...new Set(rules.flatMap(({ spec }) => spec.deadLetter?.topic ?? []))];
  const topic = given ?? (named.length === 1 ? named[0] : undefined);
  if (topic !== undefined && named.includes(topic)) return topic;
  if (named.length === 0) throw new Error('no rule has a deadLetter.topic');
  throw new Error(`--topic must be one of the rules' dead-letter topics: ${named.join(', ')}`);
}

function* inTransactions(records: readonly Revived[]): Generator<Revived[]> {
  let group: Revived[] = [];
  let bytes = 0;
  for (const record of records) {
    const parts = [record.key, record.value, ...record.headers.map(({ value }) => value)];
    // The fixed part covers header names, and the journal's entry.
    const size = parts.reduce((sum, part) => sum + (part?.length ?? 0), 400);
    if (group.length > 0 && bytes + size > TRANSACTION_BYTES) {
      yield group;
      [group, bytes] = [[], 0];
    }
    group.push(record);
    bytes += size;
  }
  if (group.length > 0) yield group;
}
