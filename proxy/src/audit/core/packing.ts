/** Packs notes into `traffic` reports that are small enough for a broker's default size limit. */
import type {
  Client,
  Fact,
  HashedRun,
  PartitionTraffic,
  Run,
  StreamFact,
} from '@kafka-gatekeeper/audit';
import type { Note, PositionNote, ProducedNote, StreamNote } from './notes.ts';
import type { PartitionNotes } from './topic-resolver.ts';

/** A report is closed once its estimated size as JSON reaches this many bytes. */
const REPORT_BYTES = 128 << 10;
const FACT_BYTES = 150;
const PART_BYTES = 30;
/** A stream with more hashed ranges than this is split over several entries, called pieces. */
const RUNS_PER_FACT = 16;
const RANGES_PER_FACT = 2048;

type Traffic = Fact<'traffic'>;

/** Yields each report as it fills up. All the given partitions belong to one report partition. */
export function* packTraffic(partitions: readonly PartitionNotes[]): Generator<Traffic> {
  let report = new TrafficReport();
  for (const placed of partitions) {
    if (placed.lost) report.entryFor(placed).lost = true;
    placed.notes.sort((a, b) => orderOf(a) - orderOf(b));
    for (const note of placed.notes) {
      for (let piece = 0, more = true; more; piece++) {
        more = report.add(placed, note, piece);
        if (!report.isFull) continue;
        yield report.fact;
        report = new TrafficReport();
      }
    }
    if (!report.isFull) continue;
    yield report.fact;
    report = new TrafficReport();
  }
  if (report.fact.partitions.length > 0) yield report.fact;
}

function orderOf(note: Note): number {
  if (note.kind === 'produced') return 0;
  return note.kind === 'stream' ? note.firstTick : note.tick;
}

class TrafficReport {
  readonly fact: Traffic = { kind: 'traffic', clients: [], partitions: [] };
  readonly #clients = new Map<Client, number>();
  #bytes = 0;
  #current: PartitionNotes | undefined;

  get isFull(): boolean {
    return this.#bytes >= REPORT_BYTES;
  }

  entryFor(placed: PartitionNotes): PartitionTraffic {
    if (placed !== this.#current) {
      const { topic, topicId, partition } = placed;
      this.#current = placed;
      this.#bytes += FACT_BYTES + topic.length;
      this.fact.partitions.push({ topic, topic_id: topicId, partition });
    }
    return this.fact.partitions.at(-1)!;
  }

  /** Adds one piece of a note to the report, and returns whether the note has more pieces. */
  add(placed: PartitionNotes, note: Note, piece: number): boolean {
    this.#bytes += FACT_BYTES;
    const entry = this.entryFor(placed);
    if (note.kind === 'produced') return this.#addProduced(entry, note, piece);
    if (note.kind === 'stream') return this.#addStream(entry, note, piece, placed.since);
    if (note.kind === 'position') this.#addPosition(entry, note);
    else
      (entry.listings ??= []).push({
        client: this.#indexOf(note),
        tick: note.tick,
        offset: note.offset,
        earliest: note.earliest,
      });
    return false;
  }

  #addProduced(entry: PartitionTraffic, note: ProducedNote, piece: number): boolean {
    const run = note.runs[piece]!;
    const quarantined = note.quarantined?.get(run);
    this.#bytes += PART_BYTES * (quarantined?.length ?? 0);
    (entry.produced ??= []).push({
      client: this.#indexOf(note),
      ...this.#hashed(run),
      conditional: note.conditional || undefined,
      leader_only: note.leaderOnly || undefined,
      origin: note.origin,
      quarantined,
    });
    return piece + 1 < note.runs.length;
  }

  #addStream(entry: PartitionTraffic, note: StreamNote, piece: number, since: number): boolean {
    const isOlderThanPolicy = note.isFirst && note.source.revision < since;
    const fact: StreamFact = {
      client: this.#indexOf(note),
      connection: note.source.connection,
      first_tick: note.firstTick,
      last_tick: note.lastTick,
      begin: note.begin,
      asked: note.asked,
      end: note.end,
      state: note.state,
      closed_tick: note.state === 'closed' ? note.source.closedTick : undefined,
      out_of_range: note.outOfRange || undefined,
      midstream: note.midstream || isOlderThanPolicy || undefined,
      leader_epoch: note.leaderEpoch,
      earlier_epochs: pieceOf(note.earlierEpochs, piece, RANGES_PER_FACT),
      runs: pieceOf(note.runs, piece, RUNS_PER_FACT)?.map((run) => this.#hashed(run)),
      withheld: pieceOf(note.withheld, piece, RANGES_PER_FACT),
    };
    (entry.streams ??= []).push(fact);
    this.#bytes += PART_BYTES * ((fact.earlier_epochs?.length ?? 0) + (fact.withheld?.length ?? 0));
    const ranges = Math.max(note.earlierEpochs?.length ?? 0, note.withheld?.length ?? 0);
    return piece + 1 < Math.max(ranges / RANGES_PER_FACT, (note.runs?.length ?? 0) / RUNS_PER_FACT);
  }

  #addPosition(entry: PartitionTraffic, note: PositionNote): void {
    const { tick, event, group, member, offset, thinned } = note;
    const { connection } = note.source;
    this.#bytes += Buffer.byteLength(group) + Buffer.byteLength(member ?? '');
    const client = this.#indexOf(note);
    const position = { client, connection, tick, event, group, member, offset, thinned };
    (entry.positions ??= []).push(position);
  }

  #hashed({ begin, parts }: Run): HashedRun {
    this.#bytes += PART_BYTES * parts.length;
    return { begin, parts };
  }

  #indexOf({ source: { client } }: Note): number {
    let index = this.#clients.get(client);
    if (index === undefined) {
      index = this.fact.clients.push(client) - 1;
      this.#clients.set(client, index);
      this.#bytes += Buffer.byteLength(JSON.stringify(client));
    }
    return index;
  }
}

function pieceOf<T>(all: T[] | undefined, piece: number, size: number): T[] | undefined {
  if (!all || all.length <= piece * size) return undefined;
  return all.slice(piece * size, (piece + 1) * size);
}
