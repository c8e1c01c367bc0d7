/**
 * Compares what producers and consumers saw with the partition's log. It shares no code with the
 * product.
 */

export type Action = 'Observe' | 'Mark' | 'Quarantine' | 'Reject';

/** Names a record: the `serial`-th that `writer` sent. */
export interface RecordId {
  writer: number;
  serial: number;
}

export interface Write extends RecordId {
  /**
   * An `aborted` record was in a transaction that never committed. An `unknown` one may or may not
   * be in the log.
   */
  fate: 'acknowledged' | 'aborted' | 'unknown';
  /** Negative if the producer was not told the record's offset. */
  offset: number;
}

export interface Read extends RecordId {
  offset: number;
}

export interface Stored extends Read {
  bad: boolean;
  marked: boolean;
}

export interface PartitionHistory {
  action: Action;
  writes: Write[];
  /**
   * The records that one consumer group received, in order. Records may repeat after a rebalance.
   */
  reads: Read[];
  /** The partition's log, without the records of aborted transactions. */
  log: Stored[];
  /** The offset ranges that the run made the group skip on purpose. */
  gaps: { begin: number; end: number }[];
}

export interface Anomaly {
  kind: 'lost' | 'duplicated' | 'reordered' | 'phantom' | 'unenforced' | 'skipped' | 'misread';
  record: RecordId;
}

const keyOf = ({ writer, serial }: RecordId): number => serial * 1000 + writer;

function* checkWrites({ writes, log }: PartitionHistory): Generator<Anomaly> {
  const sent = new Map(writes.map((write) => [keyOf(write), write]));
  const offsets = new Map<number, number>();
  const latest = new Map<number, number>();
  for (const record of log) {
    const fate = sent.get(keyOf(record))?.fate;
    if (offsets.has(keyOf(record))) {
      yield { kind: 'duplicated', record };
      continue;
    }
    offsets.set(keyOf(record), record.offset);
    if (fate === undefined || fate === 'aborted') yield { kind: 'phantom', record };
    // Order is checked only for acknowledged writes. A write that its producer gave up on may reach
    // the log after writes of the producer that replaced it.
    if (fate !== 'acknowledged') continue;
    if (record.serial < (latest.get(record.writer) ?? 0)) yield { kind: 'reordered', record };
    latest.set(record.writer, record.serial);
  }

  for (const record of writes.filter(({ fate }) => fate === 'acknowledged')) {
    const offset = offsets.get(keyOf(record));
    const elsewhere = record.offset >= 0 && offset !== record.offset;
    if (offset === undefined || elsewhere) yield { kind: 'lost', record };
  }
}

function* checkEnforcement({ action, log }: PartitionHistory): Generator<Anomaly> {
  for (const record of log) {
    const mustBeMarked = record.bad && (action === 'Mark' || action === 'Quarantine');
    if (record.marked !== mustBeMarked || (record.bad && action === 'Reject')) {
      yield { kind: 'unenforced', record };
    }
  }
}

/** The records that a consumer should receive: all but the quarantined ones. */
export function deliverable({ action, log }: Pick<PartitionHistory, 'action' | 'log'>): Stored[] {
  return log.filter(({ bad }) => !(bad && action === 'Quarantine'));
}

function* checkReads(history: PartitionHistory): Generator<Anomaly> {
  const owed = deliverable(history);
  const indexAt = new Map(owed.map(({ offset }, index) => [offset, index]));
  function* skipped(from: number, to: number): Generator<Anomaly> {
    for (const record of owed.slice(from, to)) {
      const { offset } = record;
      const meant = history.gaps.some(({ begin, end }) => begin <= offset && offset < end);
      if (!meant) yield { kind: 'skipped', record };
    }
  }
  let next = 0;
  for (const record of history.reads) {
    const index = indexAt.get(record.offset);
    if (index === undefined || keyOf(owed[index]!) !== keyOf(record)) {
      yield { kind: 'misread', record };
      continue;
    }
    if (next < index) yield* skipped(next, index);
    next = Math.max(next, index + 1);
  }
  yield* skipped(next, owed.length);
}

export function check(history: PartitionHistory): Anomaly[] {
  return [...checkWrites(history), ...checkEnforcement(history), ...checkReads(history)];
}
