/** Finds the earlier windows that a window should resemble. Windows are numbered from the epoch. */
import { DAY, HOUR, MINUTE, WEEK } from '../time.ts';

/** The epoch was a Thursday. This turns a time into the time since a Saturday's start. */
const SATURDAY_TO_EPOCH = 5 * DAY;
/** Somewhere it is the weekend from Friday 10:00 until Monday 12:00, in UTC. */
const ZONES_AHEAD = 14 * HOUR;
const ZONES_BEHIND = 12 * HOUR;
/** The days before, of which the first of the same kind backs up a lone week before. */
const SECOND_OPINIONS = [4, 3, 5, 2, 6, 8, 1];

export interface References {
  readonly indexes: readonly number[];
  readonly basis: 'week' | 'day';
  /** False if a weekend could explain a difference. */
  readonly comparable: boolean;
}

export class Calendar {
  readonly #windowMs: number;
  readonly #zone: Intl.DateTimeFormat | undefined;
  /** Intl is slow, and every series asks about the same few windows. */
  readonly #offsets = new Map<number, number>();

  constructor(windowMs: number, timeZone?: string) {
    this.#windowMs = windowMs;
    if (timeZone !== undefined)
      this.#zone = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  }

  /**
   * The week before, and a second window of the same kind. A window fails only if it is unlike
   * both, so that last week's incident does not make this week look wrong.
   */
  references(index: number, usable: (index: number) => boolean): References | undefined {
    const before = (...days: number[]): number[] =>
      days
        .filter((count) => (count * DAY) % this.#windowMs === 0)
        .map((count) => this.#daysBefore(index, count))
        .filter(usable);

    const weeks = before(7, 14);
    if (weeks.length === 2) return { indexes: weeks, basis: 'week', comparable: true };
    if (weeks.length === 1) {
      const weekend = this.#touchesWeekend(index, 0, 0);
      const like = before(...SECOND_OPINIONS).filter(
        (each) => this.#touchesWeekend(each, 0, 0) === weekend,
      );
      return { indexes: [...weeks, ...like.slice(0, 1)], basis: 'week', comparable: true };
    }

    const days = before(1, 2);
    if (days.length === 0) return undefined;
    const workdays = this.#isWorkday(index) ? days.filter((each) => this.#isWorkday(each)) : [];
    const comparable = workdays.length > 0;
    return { indexes: comparable ? workdays : days, basis: 'day', comparable };
  }

  /** The window at the same time on the clock, which summer time moves by an hour. */
  #daysBefore(index: number, days: number): number {
    const plain = index - (days * DAY) / this.#windowMs;
    const shift = this.#offsetAt(index) - this.#offsetAt(plain);
    return plain + Math.round(shift / this.#windowMs);
  }

  #isWorkday(index: number): boolean {
    if (this.#zone) return !this.#touchesWeekend(index, 0, 0);
    return !this.#touchesWeekend(index, ZONES_AHEAD, ZONES_BEHIND);
  }

  #touchesWeekend(index: number, ahead: number, behind: number): boolean {
    const start = index * this.#windowMs + this.#offsetAt(index);
    const sinceWeekendBegan = (start + SATURDAY_TO_EPOCH + ahead) % WEEK;
    const weekendMs = ahead + 2 * DAY + behind;
    return sinceWeekendBegan < weekendMs || sinceWeekendBegan + this.#windowMs > WEEK;
  }

  #offsetAt(index: number): number {
    if (!this.#zone) return 0;
    const hour = Math.floor((index * this.#windowMs) / HOUR);
    let offset = this.#offsets.get(hour);
    if (offset === undefined) {
      const text = this.#zone.format(hour * HOUR);
      const [, sign = '+', hours = 0, minutes = 0] = /([+-])(\d\d):(\d\d)$/.exec(text) ?? [];
      offset = Number(`${sign}1`) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
      if (this.#offsets.size > 1000) this.#offsets.clear();
      this.#offsets.set(hour, offset);
    }
    return offset;
  }
}
