/**
 * Makes consumer groups skip records while faults are injected. The audit must report each skip.
 */
import {
  committedOffset,
  type Gap,
  logEnd,
  resetOffsets,
  waitFor,
  wireClient,
} from '../src/index.ts';
import type { Random } from './random.ts';
import type { Reader } from './reader.ts';
import { PARTITIONS, PATIENCE, type System } from './system.ts';

/**
 * A skip ends at least this many offsets past the last record that the group could have fetched.
 */
const LEAST_SKIPPED = 30;

/**
 * How long a killed proxy may keep a skip unverifiable. The auditor takes a proxy for dead after 20
 * seconds without a report, and until then must assume that it could be serving the group.
 */
const SILENCE_MS = 30_000;

async function skip(system: System, reader: Reader, partition: number, name: Gap['name']) {
  const { topic, client: group } = reader;
  const truth = reader.truths[partition]!;
  using broker = wireClient(system.kafka.bootstrap);
  const began = Date.now();
  await reader.leave();
  const unsent = await logEnd(broker, topic, partition);
  const end = await waitFor(
    `records for ${group} to skip`,
    async () => {
      const offset = await logEnd(broker, topic, partition);
      return offset >= unsent + LEAST_SKIPPED && offset;
    },
    PATIENCE,
  );
  for (const each of reader.truths) each.restAt(await committedOffset(broker, each));
  const gap = { begin: Math.max(0, await committedOffset(broker, truth)), end, name };
  truth.gaps.push(gap);

  const offsets = [{ topic, partition, offset: end }];
  if (name === 'skipped reset') {
    const reset = () => resetOffsets('java', { ...system.connection, group, offsets });
    await waitFor(`the reset of ${group}`, () => reset().then(() => true), PATIENCE);
    reader.rejoin();
    return;
  }
  // A consumer can rejoin under a new member id and keep the records that it has prefetched, so the
  // audit may be unable to verify the offsets that it could have fetched.
  truth.excuses.push({ begin: gap.begin, end: unsent, reasons: ['prefetch', 'ambiguous-client'] });
  reader.rejoin(offsets);
  const passed = async () => (await committedOffset(broker, truth)) >= end;
  await waitFor(`${group} to commit past its seek`, passed, PATIENCE);
  if (system.proxyKilledAt > began - SILENCE_MS) {
    truth.excuses.push({ ...gap, reasons: ['blind-window'] });
  }
}

/** Makes two groups skip: one through an administrator's offset reset, and one through a seek. */
export async function injectSkips(
  system: System,
  readers: Reader[],
  random: Random,
): Promise<void> {
  const [first, second] = random.shuffled(readers);
  await Promise.all([
    skip(system, first!, random.below(PARTITIONS), 'skipped reset'),
    skip(system, second!, random.below(PARTITIONS), 'skipped seek'),
  ]);
}
