import { recordsOf } from '@kafka-gatekeeper/wire';
import { expect } from 'vitest';
import { type BinaryRecord, produceBinary, storedBatches } from '../../src/index.ts';

const MARK = 'kafka-gatekeeper-violations';

interface Verdict {
  owner: string;
  violations: { check: string; reason: string }[];
}

interface Delivered {
  stored: BinaryRecord[];
  batchCount: number;
  /** Each record's mark, as `describeVerdict` gives it, or null. */
  marks: (string | null)[];
}

/** Sends the records through a gateway, and checks that the broker holds their very bytes. */
export async function deliverIntact(
  route: { gateway: string; upstream: string; topic: string },
  records: BinaryRecord[],
): Promise<Delivered> {
  const deliveries = await produceBinary(route.gateway, route.topic, records);
  expect(deliveries.filter(({ error }) => error)).toEqual([]);

  // The topic may hold the records of earlier tests.
  const batches = (await storedBatches(route.upstream, route.topic)).filter(
    ({ lastOffset }) => lastOffset >= deliveries[0]!.offset!,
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
  return mark ? describeVerdict(JSON.parse(String(mark.value)) as Verdict) : null;
}

/** Such as "search: cost expression, team missing". */
export function describeVerdict({ owner, violations }: Verdict): string {
  const failures = violations.map(({ check, reason }) => `${check} ${reason}`);
  return `${owner}: ${failures.sort().join(', ')}`;
}
