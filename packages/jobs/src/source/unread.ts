import type { OffsetRange } from './topic-ranges.ts';

const PARTITIONS_SHOWN = 5;

const count = (amount: number): string => amount.toLocaleString('en');

/** What a read of a topic has passed over. */
export class Unread {
  /** The offsets that retention deleted before they were reached. */
  deleted = 0;
  /** The offsets for which Kafka, or a gateway, gave no record. */
  absent = 0;
  /** The records that have no timestamp, in a read by time. */
  timeless = 0;
  /** The ranges that start at an open transaction. */
  readonly blocked: OffsetRange[] = [];

  sentences(): string[] {
    const sentences = this.blocked
      .slice(0, PARTITIONS_SHOWN)
      .map(
        ({ partition, position, end }) =>
          `partition ${partition} has an open transaction, so offsets ${position} to ${end - 1} were not read`,
      );
    const more = this.blocked.length - PARTITIONS_SHOWN;
    if (more > 0)
      sentences.push(`open transactions cut short ${count(more)} more of the partitions`);
    if (this.deleted > 0)
      sentences.push(
        `retention deleted ${count(this.deleted)} of the offsets before they were read`,
      );
    if (this.timeless > 0)
      sentences.push(
        `the time range left out ${count(this.timeless)} of the records for having no timestamp`,
      );
    if (this.absent > 0) {
      sentences.push(
        `${count(this.absent)} of the offsets gave no record. Either the topic is compacted, or a gateway withholds them. To read withheld records, connect to the brokers themselves`,
      );
    }
    return sentences;
  }
}
