/** What really happened to a group, as its applications and the test that drove them know it. */

/** The offsets from `begin` up to, and not including, `end`. */
export interface OffsetSpan {
  begin: number;
  end: number;
}

/** Offsets that the test made a group pass over, and the verdict that names them. */
export interface Gap extends OffsetSpan {
  name: 'skipped reset' | 'skipped seek' | 'lost expired';
}

/** Offsets about which the test has destroyed evidence, and the reasons that may be given. */
export interface Excuse extends OffsetSpan {
  reasons: string[];
}

/** The truth about one group on one partition. */
export class Truth {
  readonly topic: string;
  readonly partition: number;
  readonly group: string;
  /** The offsets that any of the group's applications was handed. */
  readonly handed = new Set<number>();
  /** The offsets that a member was handed and then committed past. */
  readonly consumed = new Set<number>();
  readonly gaps: Gap[] = [];
  readonly excuses: Excuse[] = [];
  /** Where the producer's hash may be missing or cut, so that `delivered` will do for `complete`. */
  readonly unhashed: OffsetSpan[] = [];
  /** The group need not consume any record below this offset. */
  start = 0;
  /** Every offset from `start` to here must have a verdict. */
  end = 0;
  /** The end of what its applications have been handed since the group was last reset. */
  reached = 0;
  /** False for markers, and for aborted and quarantined records. */
  isOwed: (offset: number) => boolean = () => true;
  #uncommitted: number[] = [];

  constructor(topic: string, partition: number, group: string) {
    this.topic = topic;
    this.partition = partition;
    this.group = group;
  }

  hand(offset: number): void {
    this.handed.add(offset);
    this.reached = Math.max(this.reached, offset + 1);
    this.#uncommitted.push(offset);
  }

  /**
   * The members so far are done, and the broker holds `committed` for them. What they were handed
   * above it stays unconsumed, whoever moves the group past it later.
   */
  restAt(committed: number): void {
    for (const offset of this.#uncommitted) {
      if (offset < committed) this.consumed.add(offset);
    }
    this.#uncommitted = [];
    this.end = Math.max(this.end, committed);
  }
}
