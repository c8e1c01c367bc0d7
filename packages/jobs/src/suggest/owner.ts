/** Guesses which field names the team that answers for a record. */
import { ITEM } from '@kafka-gatekeeper/rules';
import type { Column } from './columns.ts';
import { textOf } from './types.ts';

const MIN_PRESENCE = 0.8;
/** Each owner takes series in the metrics. */
const MAX_OWNERS = 500;
/** With fewer values than this, even real owners need not repeat. */
const MIN_FOR_REPEATS = 20;
/** A field with one value tells no owners apart, so it ranks this much lower. */
const CONSTANT_PENALTY = 3;

export interface OwnerCandidate {
  readonly key: string;
  readonly distinct: number;
}

/** The likeliest first. */
export function ownerCandidates(columns: readonly Column[], records: number): OwnerCandidate[] {
  const ranked = columns.flatMap(({ path, name, field, cells }) => {
    const isScalar = (field.type === 'string' || field.type === 'int') && !path.includes(ITEM);
    if (name.ownerRank === undefined || !isScalar) return [];
    if (cells.length < MIN_PRESENCE * records) return [];
    const values = new Set(cells.map(({ value }) => textOf(value)));
    const limit = Math.min(MAX_OWNERS, Math.max(MIN_FOR_REPEATS, cells.length / 2));
    // An owner's name goes into metrics and alerts, which are no place for an e-mail address.
    if (values.size > limit || values.values().some((value) => value.includes('@'))) return [];
    const rank = name.ownerRank + (values.size === 1 ? CONSTANT_PENALTY : 0);
    return [{ key: field.name, distinct: values.size, rank }];
  });
  return ranked.toSorted((a, b) => a.rank - b.rank || b.distinct - a.distinct);
}
