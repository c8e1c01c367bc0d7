import { recordsOf } from '@kafka-gatekeeper/wire';
import { expect } from 'vitest';
import { type BinaryRecord, produceBinary, storedBatches } from '../../src/index.ts';

const MARK = 'kafka-gatekeeper-violations';

/**
 * Sends the records through a gateway, and checks that the broker holds their very bytes. Returns
 * what it holds, and for each record its mark as "owner: check reason, ...", or null.
 */
export async function deliverIntact(
  route: { gateway: string; upstream: string; topic: string },
  records: BinaryRecord[],
) {
  const deliveries = await produceBinary(route.gateway, route.topic, records);
  expect(deliveries.filter(({ error }) => error)).toEqual([]);

  const batches = (await storedBatches(route.upstream, route.topic)).filter(
    ({ lastOffset }) => lastOffset >= deliveries[0].offset!,
  );
  const stored = batches.flatMap((batch) => [...recordsOf(batch)]);
  expect(stored.map(bytesOf)).toEqual(records.map(bytesOf));
  return { stored, batchCount: batches.length, marks: stored.map(markOf) };
}

function bytesOf({ key, value, headers = [] }: BinaryRecord) {
  const own = headers.filter((header) => header.key !== MARK);
  const parts = [key, value, ...own.flatMap((header) => [Buffer.from(header.key), header.value])];
  return parts.map((part) => part?.toString('base64'));
}

function markOf({ headers = [] }: BinaryRecord) {
  const mark = headers.find(({ key }) => key === MARK);
  return mark ? describeVerdict(JSON.parse(String(mark.value))) : null;
}

export function describeVerdict({ owner, violations }) {
  const failures = violations.map(({ check, reason }) => `${check} ${reason}`);
  return `${owner}: ${failures.sort().join(', ')}`;
}
