/** The history is by UTC day, so a report's period is whole days. */
import type { ReportFilter } from '@kafka-gatekeeper/ledger/view';
import { addDays, DAY_MS, dayOf, startOf } from '../days/calendar.ts';

export interface ReportPeriod {
  from: string;
  /** The last day, which is included. */
  to: string;
  widened: boolean;
}

/** Throws a RangeError if the filter names no period. */
export function periodOf({ month, since, until }: ReportFilter, now: number): ReportPeriod {
  if (month !== undefined) {
    if (since ?? until) throw new RangeError('give either month, or since and until');
    const date = new Date(startOf(`${month}-01`));
    const to = dayOf(date.setUTCMonth(date.getUTCMonth() + 1) - 1);
    return { from: `${month}-01`, to, widened: false };
  }
  if (since === undefined) throw new RangeError('give the period, with month or since');
  const begin = Date.parse(since);
  const end = until === undefined ? startOf(addDays(dayOf(now), 1)) : Date.parse(until);
  if (begin >= end) {
    throw new RangeError('since must be before until, which is exclusive and by default now');
  }
  const widened = begin % DAY_MS !== 0 || end % DAY_MS !== 0;
  return { from: dayOf(begin), to: dayOf(end - 1), widened };
}
