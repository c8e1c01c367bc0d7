import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportKey, reportPartition, reportTopic } from '@kafka-gatekeeper/audit';
import { storedRecords, wireClient } from '../kafka/stored.ts';

/** The texts in the report partition that holds the first partition of a topic. */
export async function reportsAbout(
  kafka: string,
  prefix: string,
  topic: string,
): Promise<string[]> {
  const { name, partitions } = reportTopic(prefix);
  const home = reportPartition(reportKey(topic, 0), partitions);
  return (await storedRecords(kafka, name, home)).map(({ value }) => value ?? '');
}

/**
 * If AUDIT_DUMPS names a directory, saves there each partition of a report topic that mentions
 * `topic`. A verdict is a function of those reports, so they are all that its diagnosis needs.
 */
export async function dumpReports(kafka: string, reports: string, topic: string): Promise<void> {
  const directory = process.env.AUDIT_DUMPS;
  if (!directory) return;
  mkdirSync(directory, { recursive: true });
  using client = wireClient(kafka);
  for (const partition of (await client.leaders(reports)).keys()) {
    const records = await storedRecords(kafka, reports, partition);
    if (!records.some(({ value }) => value?.includes(`"${topic}"`))) continue;
    const lines = records.map(({ offset, value }) => `${JSON.stringify({ offset, value })}\n`);
    writeFileSync(join(directory, `${topic}.reports-${partition}.jsonl`), lines.join(''));
  }
}
