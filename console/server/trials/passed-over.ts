import type { TopicSource } from '@kafka-gatekeeper/jobs/source';
import type { TopicRead } from '../records/task.ts';

/** The source's warnings count every owner's records, so a narrowed read gives no figures. */
export function passedOver(source: TopicSource, { narrowed }: TopicRead): string[] {
  const warnings = source.warnings();
  if (!narrowed || warnings.length === 0) return warnings;
  return ['some records of the range may not have been read'];
}
