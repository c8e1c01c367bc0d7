/** Takes in the reports that name no connection: an application's, the log reader's, a version 1 proxy's. */
import type { ReportOf } from '@kafka-gatekeeper/audit';
import { blocksOf, partsFrom } from '../blocks.ts';
import { addSent, checkContents } from '../content.ts';
import { reportedTo, type Reporter } from '../coverage.ts';
import { newReceipt } from '../create.ts';
import { append } from '../lists.ts';
import type { Now } from '../order.ts';
import { addProduced, checkProduced, MOST_RANGES } from '../produced.ts';
import { between, union } from '../ranges.ts';
import type { Client, Partition, Receipt } from '../state.ts';
import { addPosition, groupNamed } from './positions.ts';
import { addWithheld } from './traffic.ts';

const MOST_RECEIPTS = 256;
const EVENTS = {
  resume: 'lookup',
  commit: 'commit',
  reset: 'commit',
  provisional: 'transaction',
} as const;

export function addInterval(
  partition: Partition,
  report: ReportOf<'interval'>,
  client: Client,
  now: Now,
): void {
  const { offset_begin: begin, offset_end: end, count, summary } = report;
  const parts = report.unhashed
    ? []
    : partsFrom(begin, report.parts ?? [[end - begin, count, summary]]);
  const blocks = blocksOf(parts, now.at);
  if (report.tier === 'broker') {
    checkProduced(partition, parts, now);
    return checkContents(partition, parts, now);
  }
  if (report.tier === 'producer')
    return blocks.length > 0
      ? addProduced(
          partition,
          { blocks, client, conditional: report.conditional, after: now.horizon },
          now,
        )
      : undefined;

  const receipt =
    report.group === undefined
      ? receiptOf(partition, client, now)
      : applicationOf(partition, report, client, now);
  if (!receipt) return;
  receipt.received = union([...receipt.received, { begin, end }]).slice(-MOST_RANGES);
  receipt.seen = now.clock;
  addSent(partition, receipt, blocks);
  if (report.withheld) addWithheld(partition, begin, end, report.withheld);
}

function receiptOf(partition: Partition, client: Client, now: Now): Receipt {
  const known = partition.receipts.find((it) => {
    const { id, principal, software } = it.client;
    return id === client.id && principal === client.principal && software === client.software;
  });
  if (!known)
    partition.receipts = append(partition.receipts, newReceipt(client, now), MOST_RECEIPTS);
  return known ?? partition.receipts.at(-1)!;
}

function applicationOf(
  partition: Partition,
  report: ReportOf<'interval'>,
  client: Client,
  now: Now,
): Receipt | undefined {
  const group = groupNamed(partition, report.group!, now);
  if (!group) return undefined;
  const application = (group.application ??= { ...newReceipt(client, now), jumps: [] });
  const jump = between(report.skipped_from ?? Infinity, report.offset_begin);
  application.jumps = union([...application.jumps, ...jump]).slice(-MOST_RANGES);
  group.seen = now.clock;
  return application;
}

/** Version 1 names no member, so the client id stands in for one. */
export function addVersion1Position(
  partition: Partition,
  report: ReportOf<'position'>,
  client: Client,
  proxy: Reporter,
  now: Now,
): void {
  const { group, offsets } = report;
  // It sends its positions by kind, not in order, so no two of one flush can be told apart.
  const stamp = {
    proxy: -2 - proxy.id,
    tick: reportedTo(proxy),
    after: reportedTo(proxy),
    at: now.at,
  };
  if (report.event === 'midstream') {
    const outage = { proxy: null, after: -2, at: Number.MAX_SAFE_INTEGER, advertised: null };
    const below = Math.max(...offsets);
    const others = partition.outages.filter(
      (it) => it.at !== outage.at || it.clients[0] !== client,
    );
    partition.outages = append(others, { ...outage, clients: [client], below }, MOST_RECEIPTS);
    return;
  }
  const event = EVENTS[report.event];
  const member = report.event === 'commit' ? client.id : undefined;
  for (const offset of offsets) {
    // kafkajs commits -1 and -2 to ask for a reset.
    if (offset < 0 && event !== 'lookup') continue;
    const position = { event, group, member, offset: Math.max(offset, -1), connection: 0 };
    addPosition(partition, { ...position, client, stamp, earlier: true }, now);
  }
}
