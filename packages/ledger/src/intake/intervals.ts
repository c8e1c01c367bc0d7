/**
 * Takes in the reports that name no connection: those of applications, the log reader and version 1
 * proxies.
 */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { blocksOf, partsFrom } from '../blocks.ts';
import { newIntervalReader } from '../create.ts';
import { droppedClientsGap } from '../gaps.ts';
import { addSent, compareSentWithLog } from '../hash-comparison.ts';
import { append } from '../lists.ts';
import { BEFORE_AUDIT, type Moment, type Now } from '../order.ts';
import { addProduced, compareProducedWithLog, MAX_RANGES } from '../produced.ts';
import { between, union } from '../ranges.ts';
import { reportedTo, type ReporterState } from '../reporters.ts';
import type { ClientIdentity, IntervalReader, Partition } from '../state.ts';
import { addGroupEvent, findOrAddGroup } from './group-offsets.ts';
import { addWithheld } from './traffic.ts';

const MAX_V1_READERS = 256;
const EVENTS_BY_V1_NAME = {
  resume: 'lookup',
  commit: 'commit',
  reset: 'commit',
  provisional: 'transaction',
} as const;

export function addInterval(
  partition: Partition,
  report: ReportOf<'interval'>,
  client: ClientIdentity,
  now: Now,
): void {
  const { offset_begin: begin, offset_end: end, count, summary, conditional } = report;
  const reportedParts = report.parts ?? [[end - begin, count, summary]];
  const parts = report.unhashed ? [] : partsFrom(begin, reportedParts);
  const blocks = blocksOf(parts, now.at);
  if (report.tier === 'broker') {
    compareProducedWithLog(partition, parts, now);
    compareSentWithLog(partition, parts, now);
    return;
  }
  if (report.tier === 'producer') {
    const ack = { blocks, client, conditional, after: now.finalBefore };
    if (blocks.length > 0) addProduced(partition, ack, now);
    return;
  }

  const reader =
    report.group === undefined
      ? findOrAddV1Reader(partition, client, now)
      : updateApplication(partition, report, client, now);
  if (!reader) return;
  reader.received = union([...reader.received, { begin, end }]).slice(-MAX_RANGES);
  reader.seenMs = now.clock;
  addSent(partition, reader, blocks);
  if (report.withheld) addWithheld(partition, begin, end, report.withheld);
}

function findOrAddV1Reader(partition: Partition, client: ClientIdentity, now: Now): IntervalReader {
  const known = partition.v1Readers.find((reader) => {
    const { id, principal, software } = reader.client;
    return id === client.id && principal === client.principal && software === client.software;
  });
  if (known) return known;
  const reader = newIntervalReader(client, now);
  partition.v1Readers = append(partition.v1Readers, reader, MAX_V1_READERS);
  return reader;
}

/**
 * Returns the state of the group's application, after noting any jump that the report shows.
 * Undefined if the group is not audited.
 */
function updateApplication(
  partition: Partition,
  report: ReportOf<'interval'>,
  client: ClientIdentity,
  now: Now,
): IntervalReader | undefined {
  const group = findOrAddGroup(partition, report.group!, now);
  if (!group) return undefined;
  const application = (group.application ??= { ...newIntervalReader(client, now), jumps: [] });
  const jump = between(report.skipped_from ?? Infinity, report.offset_begin);
  application.jumps = union([...application.jumps, ...jump]).slice(-MAX_RANGES);
  group.seenMs = now.clock;
  return application;
}

/** A version 1 proxy's lookups and commits name no member, so the client id stands in for one. */
export function addVersion1Position(
  partition: Partition,
  report: ReportOf<'position'>,
  client: ClientIdentity,
  proxy: ReporterState,
  now: Now,
): void {
  const { group, offsets } = report;
  if (report.event === 'midstream') return addUnwatchedGap(partition, client, Math.max(...offsets));
  // A version 1 proxy sorts a flush's events by kind, not by time, so all get the same tick.
  const after = reportedTo(proxy);
  const when = { proxy: -2 - proxy.id, tick: after, after, at: now.at };
  const event = EVENTS_BY_V1_NAME[report.event];
  const member = report.event === 'commit' ? client.id : undefined;
  for (const offset of offsets) {
    // kafkajs commits -1 or -2 to ask for a reset, which moves the group past nothing.
    if (offset < 0 && event !== 'lookup') continue;
    const fact = { event, group, member, offset: Math.max(offset, -1), connection: 0 };
    addGroupEvent(partition, { ...fact, client, when, fromV1Proxy: true }, now);
  }
}

/** Whether a version 1 proxy saw the event. Such proxies get the ids from -2 downwards. */
export function isFromV1Proxy({ proxy }: Moment): boolean {
  return proxy <= -2;
}

/** Adds a gap for a client that may have fetched below `doubtBelow` before its proxy watched it. */
function addUnwatchedGap(partition: Partition, client: ClientIdentity, doubtBelow: number): void {
  const span = droppedClientsGap(null, BEFORE_AUDIT, Number.MAX_SAFE_INTEGER);
  const others = partition.gaps.filter((gap) => gap.at !== span.at || gap.clients[0] !== client);
  partition.gaps = append(others, { ...span, clients: [client], doubtBelow }, MAX_V1_READERS);
}
