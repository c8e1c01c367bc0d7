/**
 * Findings and acknowledgements must last as long as the counts. Each is stored under the day on
 * which it last changed, so that a late acknowledgement does not reopen a final day.
 */
import { isDeepStrictEqual } from 'node:util';
import {
  acknowledgementsOf,
  isBehind,
  type Finding,
  type RangeAcknowledgement,
} from '@kafka-gatekeeper/ledger/view';
import { FINDINGS_BUCKET } from '@kafka-gatekeeper/stored';
import { dayOf } from './calendar.ts';
import type { DayStore } from './store.ts';

/** Keeps the later state of a finding. A replica that lags must not undo an acknowledgement. */
export function keepLatest(findings: Map<string, Finding>, finding: Finding): void {
  const known = findings.get(finding.id);
  if (known && isBehind(finding, known)) return;
  findings.set(finding.id, finding);
}

function dayOfChange(finding: Finding): string {
  const acknowledgedAt = acknowledgementsOf(finding).map(({ at }) => at);
  return dayOf(Math.max(finding.foundAt, finding.resolvedAt ?? 0, ...acknowledgedAt));
}

/** Adds to the stored days from `since` on. Nothing is ever taken out of one. */
export async function storeFindings(
  store: DayStore,
  since: string,
  findings: readonly Finding[],
  acknowledged: readonly RangeAcknowledgement[],
): Promise<void> {
  const findingsByDay = Map.groupBy(findings, dayOfChange);
  const acknowledgedByDay = Map.groupBy(acknowledged, ({ at }) => dayOf(at));
  for (const day of new Set([...findingsByDay.keys(), ...acknowledgedByDay.keys()])) {
    if (day < since) continue;
    const stored = await store.readWhole(day, FINDINGS_BUCKET);
    const byId = new Map(stored?.findings?.map((each) => [each.id, each]));
    for (const finding of findingsByDay.get(day) ?? []) keepLatest(byId, finding);
    const ranges = [...(stored?.acknowledgedRanges ?? [])];
    for (const each of acknowledgedByDay.get(day) ?? []) {
      if (!ranges.some((known) => isDeepStrictEqual(known, each))) ranges.push(each);
    }
    const merged = { partitions: [], findings: [...byId.values()], acknowledgedRanges: ranges };
    // JSON has no undefined, so the comparison is with what would be read back.
    const isSame = isDeepStrictEqual(JSON.parse(JSON.stringify(merged)), stored);
    if (!isSame) await store.write(day, FINDINGS_BUCKET, merged);
  }
}
