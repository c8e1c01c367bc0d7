/** Finds the reasons why the quality counts may be incomplete. */
import type { QualityReport } from '../../server/quality/schemas.ts';
import { plural } from '../ui/format.ts';
import { sinceText } from '../ui/loaded.tsx';

/** A killed proxy never reports again, so the warning about its silence ends after this time. */
const SILENCE_MATTERS_MS = 15 * 60_000;

export function hasLiveProxy({ proxies }: QualityReport): boolean {
  return proxies.some(({ state }) => state === 'reporting');
}

export function coverageGaps(report: QualityReport): { title: string; detail: string }[] {
  const { proxies, totals, unreadSummaries, updatedAt } = report;
  const silent = proxies.filter(
    ({ state, lastReportAt }) =>
      state === 'silent' && updatedAt! - lastReportAt < SILENCE_MATTERS_MS,
  );
  const gaps = [];
  if (proxies[0] && !hasLiveProxy(report)) {
    gaps.push({
      title: `No proxy has reported since ${sinceText(proxies[0].lastReportAt)}.`,
      detail: 'The counts end there.',
    });
  } else if (silent[0]) {
    const others =
      silent.length > 1
        ? `, and so ${silent.length > 2 ? 'are' : 'is'} ${plural(silent.length - 1, 'other')}`
        : '';
    gaps.push({
      title: `The proxy on ${silent[0].host} is silent since ${sinceText(silent[0].lastReportAt)}${others}.`,
      detail: 'What passed through after that is missing from the counts.',
    });
  }
  if (totals?.uninspectedBatches) {
    gaps.push({
      title: `${plural(totals.uninspectedBatches, 'batch', 'batches')} could not be fully checked.`,
      detail:
        "They were too large or damaged, or the schema registry did not give their schema. The proxies' logs name the clients.",
    });
  }
  if (unreadSummaries > 0) {
    gaps.push({
      title: `${plural(unreadSummaries, 'summary', 'summaries')} from proxies could not be read.`,
      detail: 'The counts lack them. If the proxies are newer than the auditor, upgrade it.',
    });
  }
  return gaps;
}
