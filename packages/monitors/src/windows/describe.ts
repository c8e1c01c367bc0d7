/** Puts the judgement of a window into figures and words. */
import type { Row } from '../monitor.ts';
import type { PastWindow } from '../view.ts';
import { countText, exactText, numberText, spanText } from '../words.ts';
import type { Bounds, Judgement } from './judge.ts';

export interface WindowSettings extends Bounds {
  /** The field to sum. Without one, records are counted. */
  readonly field?: string;
  readonly zone?: string;
}

type Judged = Exclude<Judgement, { state: 'unjudged' }>;

export const WHY_WAITING = {
  none: 'No window has closed yet.',
  partial: 'The last window was not seen whole, or an outage touched it, so it is not judged.',
  first: 'The series began during the last window, so that window is not judged.',
  'no history': 'There is no window of a day or a week before to compare with yet.',
  weekend: 'There is no week before yet, and a weekend could explain the change on the day before.',
};

export function bandOf(
  judgement: Judgement,
  { field }: WindowSettings,
): Pick<PastWindow, 'min' | 'max'> {
  if (judgement.state === 'unjudged') return { min: null, max: null };
  const { min, max } = judgement;
  const [least, most] = field ? [min, max] : [Math.max(0, Math.ceil(min)), Math.floor(max)];
  return { min: Number.isFinite(min) ? least : null, max: Number.isFinite(max) ? most : null };
}

function bandText({ min, max }: Pick<PastWindow, 'min' | 'max'>): string {
  if (max === null) return `at least ${numberText(min ?? 0)}`;
  if (min === null) return `at most ${numberText(max)}`;
  return `${numberText(min)} to ${numberText(max)}`;
}

/** A total may be one record's value. So this tells only how it stands to the rule's own bounds. */
function sumSummary(judged: Judged, total: number, settings: WindowSettings): string {
  const { field, windowMs, min = null, max = null, change } = settings;
  const subject = `Expected the sum of ${field} in ${spanText(windowMs)} to be`;
  const { reference, broke } = judged;
  if (!reference) {
    const seen = broke ? { min: 'less', max: 'more' }[broke] : 'such a sum';
    return `${subject} ${bandText({ min, max })}, and saw ${seen}.`;
  }
  const ratio = total / reference.total;
  let seen = total === 0 ? 'zero again' : 'a sum where there was none';
  if (Number.isFinite(ratio)) seen = `${numberText(Number(ratio.toPrecision(2)))} times that`;
  const factor = numberText(1 + change!);
  return `${subject} within a factor of ${factor} of that a ${reference.basis} before, and saw ${seen}.`;
}

export function describeWindow(
  judged: Judged,
  exact: string,
  settings: WindowSettings,
): Pick<Row, 'summary' | 'expected' | 'seen'> {
  const total = Number(exact);
  const band = bandOf(judged, settings);
  const { field, windowMs } = settings;
  const { reference } = judged;
  const inWindow = `in ${spanText(windowMs)}`;
  const before = reference ? ` (${numberText(reference.total)} a ${reference.basis} before)` : '';
  const amount = field ? `a sum of ${bandText(band)}` : `${bandText(band)} records`;
  const expected = `${amount} ${inWindow}${before}`;
  const seen = field ? `a sum of ${exactText(exact)}` : countText(total, 'record');
  return {
    summary: field ? sumSummary(judged, total, settings) : `Expected ${expected}, and saw ${seen}.`,
    expected: { ...band, text: expected },
    seen: { value: total, text: seen },
  };
}
