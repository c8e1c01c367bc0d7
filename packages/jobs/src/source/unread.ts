import { formatCount } from '../text.ts';
import type { OffsetRange } from './topic-ranges.ts';

const PARTITIONS_SHOWN = 5;

/** What a read of a topic has passed over. */
export class Unread {
  /** The offsets that retention deleted before they were reached. */
  deleted = 0;
  /** The offsets for which Kafka, or a gateway, gave no record. */
  absent = 0;
  /** It is looked up once an offset is absent. */
  cleanupPolicy: 'compact' | 'delete' | 'unknown' | undefined;
  /** The records that have no timestamp, in a read by time. */
  timeless = 0;
  /** The offsets after an early stop. */
  sampled = 0;
  /** The partitions whose oldest record is already in the range, with earlier ones deleted. */
  expired = 0;
  /** The ranges that start at an open transaction. */
  readonly blocked: OffsetRange[] = [];

  /** Sentences on the records that were asked for, and not read. */
  gaps(): string[] {
    const gaps = this.blocked
      .slice(0, PARTITIONS_SHOWN)
      .map(
        ({ partition, position, end }) =>
          `partition ${partition} has an open transaction, so offsets ${position} to ${end - 1} were not read. Try again later, or end the time range before it`,
      );
    const more = this.blocked.length - PARTITIONS_SHOWN;
    if (more > 0)
      gaps.push(`open transactions cut short ${formatCount(more)} more of the partitions`);
    if (this.deleted > 0)
      gaps.push(
        `retention deleted ${formatCount(this.deleted)} of the offsets before they were read`,
      );
    // A gateway withholds nothing on a compacted topic.
    if (this.absent > 0 && this.cleanupPolicy !== 'compact') {
      const withheld = `${formatCount(this.absent)} of the offsets gave no record, as when a gateway withholds them. To read withheld records, connect to the brokers themselves`;
      const orCompacted = '. If the topic is compacted, the ACL DescribeConfigs ends this warning';
      gaps.push(this.cleanupPolicy === 'delete' ? withheld : withheld + orCompacted);
    }
    return gaps;
  }

  /** Sentences on what the time range may not cover. */
  caveats(): string[] {
    const caveats: string[] = [];
    if (this.expired > 0)
      caveats.push(
        `the time range starts before the oldest record that retention has left, in ${formatCount(this.expired)} of the partitions`,
      );
    if (this.timeless > 0)
      caveats.push(
        `the time range left out ${formatCount(this.timeless)} of the records for having no timestamp`,
      );
    if (this.sampled > 0)
      caveats.push(
        `the read stopped after the time range, and only sampled the last ${formatCount(this.sampled)} of the offsets. To find every late record among them, use check --exhaustive`,
      );
    return caveats;
  }
}
