/**
 * The length of a day. A day is named by its UTC date, such as 2026-03-01, so names sort by time.
 */
export const DAY_MS = 86_400_000;
const KEPT_MONTHS = 13;

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function startOf(day: string): number {
  return Date.parse(`${day}T00:00:00Z`);
}

export function addDays(day: string, count: number): string {
  return dayOf(startOf(day) + count * DAY_MS);
}

export function oldestKept(today: string): string {
  const date = new Date(startOf(today));
  return dayOf(date.setUTCMonth(date.getUTCMonth() - KEPT_MONTHS));
}
