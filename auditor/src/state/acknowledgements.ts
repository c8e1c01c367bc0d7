/**
 * A user's acknowledgement is written to the report topic like any other report. So any auditor can
 * accept it, and a ledger that reads the reports again applies it again.
 */
import { setTimeout as delay } from 'node:timers/promises';
import { encodeReport, ReportSequencer, type Fact } from '@kafka-gatekeeper/audit';
import { TopicWriter } from '@kafka-gatekeeper/kafka';
import type { ShardContext } from './shard.ts';

const SHOWN_WITHIN_MS = 45_000;

/** Writes the acknowledgements, and resolves once this auditor's view shows them. */
export async function sendAcknowledgements(
  { kafka, topics, reportTopic, facility }: ShardContext,
  facts: readonly Fact<'acknowledgement'>[],
  isShown: () => boolean,
): Promise<void> {
  const routed = new ReportSequencer({ facility }).route(facts, reportTopic.partitions);
  const writer = new TopicWriter(kafka, topics.reports.name);
  for (const [partition, reports] of routed.entries()) {
    await writer.write(reports.map(encodeReport), partition);
  }
  const deadline = Date.now() + SHOWN_WITHIN_MS;
  while (Date.now() < deadline) {
    if (isShown()) return;
    await delay(100);
  }
  throw new Error('the acknowledgement is stored, but no auditor has applied it yet');
}
