/** Adds up one topic's days. It keeps nothing of a day but its losses. */
import { between, intersect, size, subtract, type Range } from '@kafka-gatekeeper/ledger/ranges';
import {
  RECORD_OUTCOMES,
  type DayCategory,
  type GroupReport,
  type RecordOutcome,
  type TopicReport,
} from '@kafka-gatekeeper/ledger/view';
import {
  identityOf,
  type GroupDay,
  type PartitionDay,
  type RecordCount,
} from '@kafka-gatekeeper/stored';
import { allGone, isAllGone, ownOffsets } from '../days/record-counts.ts';
import { Losses, LOSSES, type Acknowledgements } from './losses.ts';

interface Piece extends Range {
  outcome: RecordOutcome;
}

interface GroupSum extends Omit<GroupReport, 'unacknowledged'> {
  losses: Losses;
}

/** These outcomes say that a record arrived, which cannot be said of one that may be quarantined. */
const ARRIVED: readonly RecordOutcome[] = ['complete', 'delivered', 'earlierMethod'];

interface PartitionSum {
  partition: number;
  /** Not counting the quarantined. */
  records: number;
  /** Every group that one of the days so far has listed. */
  groups: Set<string>;
}

export class TopicSum {
  /** The offsets that first days hold from before the topic was audited. */
  earlierOffsets = 0;
  readonly #topic: string;
  readonly #total = { records: 0, quarantined: 0, copies: 0, gone: 0, offsets: 0 };
  readonly #groups = new Map<string, GroupSum>();
  /** The period's offsets, by partition and topic id. */
  readonly #offsets = new Map<number, Map<string, Range>>();
  readonly #partitions = new Map<string, PartitionSum>();
  #owner: string | undefined;

  constructor(topic: string) {
    this.#topic = topic;
  }

  get hasDays(): boolean {
    return this.#owner !== undefined;
  }

  /** The partitions that have records, and no group on any of the days. */
  get unreadPartitions(): number[] {
    const unread = [...this.#partitions.values()].filter(
      (it) => it.records > 0 && it.groups.size === 0,
    );
    return [...new Set(unread.map(({ partition }) => partition))].sort((a, b) => a - b);
  }

  /** Days must be added oldest first. */
  add(entry: PartitionDay): void {
    this.#owner = entry.owner;
    const own = ownOffsets(entry);
    if (!own) return;
    this.earlierOffsets += own.begin - entry.begin;
    const byId = this.#offsets.get(entry.partition) ?? new Map<string, Range>();
    byId.set(entry.topicId, { begin: byId.get(entry.topicId)?.begin ?? own.begin, end: own.end });
    this.#offsets.set(entry.partition, byId);

    const read = entry.counts[0]?.begin === own.begin ? entry.counts : [];
    const unread = between(read.at(-1)?.end ?? own.begin, own.end);
    const counts = [...read, ...unread.map(({ begin, end }) => allGone(begin, end))];
    for (const count of counts) {
      this.#total.offsets += count.end - count.begin;
      this.#total.records += count.records;
      this.#total.quarantined += count.quarantined;
      this.#total.copies += count.copies;
      this.#total.gone += count.gone;
    }
    for (const group of entry.groups) {
      const sum = this.#groups.get(group.group) ?? emptyGroup(group);
      this.#groups.set(group.group, sum);
      sum.required = group.required;
      const pieces = piecesOf(group, own);
      for (const piece of pieces) {
        if (LOSSES.includes(piece.outcome)) sum.losses.add(entry, piece, piece.outcome);
      }
      for (const count of counts) addCount(sum.records, count, pieces);
    }
    this.#addToPartition(entry, counts);
  }

  #addToPartition(entry: PartitionDay, counts: readonly RecordCount[]): void {
    const records = counts.reduce((sum, it) => sum + it.records + it.gone - it.quarantined, 0);
    const known = this.#partitions.get(identityOf(entry)) ?? {
      partition: entry.partition,
      records: 0,
      groups: new Set(),
    };
    this.#partitions.set(identityOf(entry), known);
    known.records += records;
    const listed = new Set(entry.groups.map(({ group }) => group));
    for (const group of listed) known.groups.add(group);
    for (const group of known.groups) {
      if (!listed.has(group)) this.#groups.get(group)!.records.notAudited += records;
    }
  }

  /** Whether some of these offsets belong to the period. Without a topic id, any will do. */
  holds(partition: number, { begin, end }: Range, topicId?: string): boolean {
    return [...(this.#offsets.get(partition) ?? [])].some(([id, own]) => {
      const isSameTopic = topicId === undefined || topicId === id;
      return isSameTopic && Math.max(begin, own.begin) < Math.min(end, own.end);
    });
  }

  report(acknowledgements: Acknowledgements): TopicReport {
    const { records, quarantined, copies, gone, offsets } = this.#total;
    const groups = [...this.#groups.keys()].sort().map((name) => {
      const { losses, ...group } = this.#groups.get(name)!;
      const seen = RECORD_OUTCOMES.reduce((sum, outcome) => sum + group.records[outcome], 0);
      // A day of a partition does not list a group that had not yet begun to read it.
      const unlisted = records + gone - quarantined - seen;
      const beforeStart = group.records.beforeStart + unlisted;
      const unacknowledged = losses.unacknowledged(acknowledgements);
      return { ...group, records: { ...group.records, quarantined, beforeStart }, unacknowledged };
    });
    return {
      topic: this.#topic,
      owner: this.#owner ?? '',
      produced: records + gone - copies,
      copies,
      quarantined,
      replayed: 0,
      discarded: 0,
      uncounted: gone,
      nonRecords: offsets - records - gone,
      groups,
    };
  }
}

function emptyGroup({ group, required }: GroupDay): GroupSum {
  const records = Object.fromEntries(RECORD_OUTCOMES.map((outcome) => [outcome, 0]));
  return { group, required, records: records as GroupReport['records'], losses: new Losses(group) };
}

function outcomeOf(category: DayCategory): RecordOutcome {
  if (category === 'earlier-method') return 'earlierMethod';
  return category === 'unrecorded' ? 'noEvidence' : category;
}

/** Covers all of the day's offsets, including those for which the group has no verdict. */
function piecesOf({ ranges, start }: GroupDay, own: Range): Piece[] {
  const all = ranges.map(([begin, end, category]): Piece => {
    return { begin, end, outcome: outcomeOf(category) };
  });
  const judged = intersect(all, [own]);
  if (size(judged) === own.end - own.begin) return judged;
  const before: Piece[] = [{ begin: 0, end: start, outcome: 'beforeStart' }];
  const after: Piece[] = [{ begin: start, end: Infinity, outcome: 'notAudited' }];
  return [...judged, ...subtract(intersect([...before, ...after], [own]), judged)];
}

/**
 * Shares out a count's records, apart from the quarantined. A count usually lies within one
 * verdict. If its records expired before it could be cut, each verdict gets only the records that
 * it must hold, and there is no evidence for the rest.
 */
function addCount(sum: GroupReport['records'], count: RecordCount, pieces: Piece[]): void {
  const isUnread = isAllGone(count);
  const deliverable = count.records - count.quarantined;
  const around = pieces.find(({ begin, end }) => begin <= count.begin && count.end <= end);
  if (around && count.gone === 0) {
    sum[around.outcome] += deliverable;
    return;
  }
  const others = isUnread ? 0 : size([count]) - deliverable;
  const within = pieces.flatMap((piece) => intersect([piece], [count]));
  let left = deliverable + count.gone;
  for (const [outcome, alike] of Map.groupBy(within, (piece) => piece.outcome)) {
    if (isUnread && ARRIVED.includes(outcome)) continue;
    const certain = Math.max(0, size(alike) - others);
    sum[outcome] += certain;
    left -= certain;
  }
  sum.noEvidence += left;
}
