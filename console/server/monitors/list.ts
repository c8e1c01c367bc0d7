/** Filters, orders and pages the series, of which there may be too many to send to a browser. */
import type { MonitorState, SeriesView } from '@kafka-gatekeeper/monitors/view';
import { alertOwnerOf, type RulesByName } from './owners.ts';
import type { ListedSeries, SeriesFilter, SeriesList } from './schemas.ts';

const WORST_FIRST: MonitorState[] = ['failing', 'over budget', 'behind', 'waiting', 'ok'];

export function listSeries(
  all: readonly SeriesView[],
  rules: RulesByName,
  filter: SeriesFilter,
): SeriesList {
  const matching = all.filter(matcherFor(filter, rules));
  const counts = { failing: 0, 'over budget': 0, behind: 0, waiting: 0, ok: 0 };
  for (const { state } of matching) counts[state]++;

  const found = matching.filter(({ state }) => state === (filter.state ?? state)).sort(compare);
  const { pageSize } = filter;
  const lastPage = Math.max(1, Math.ceil(found.length / pageSize));
  const page = Math.min(filter.page, lastPage);
  const shown = found.slice((page - 1) * pageSize, page * pageSize);

  const declared = [...rules].flatMap(([rule, { spec }]) =>
    (spec.monitors ?? []).map(({ name }) => ({ rule, monitor: name })),
  );
  const seriesByRule = Map.groupBy(all, ({ rule }) => rule);
  const withoutSeries = declared.filter(
    ({ rule, monitor }) => !seriesByRule.get(rule)?.some((series) => series.monitor === monitor),
  );

  return {
    series: shown.map((series) => listed(series, rules)),
    page,
    total: found.length,
    counts,
    topics: [...new Set(all.map(({ topic }) => topic))].sort(),
    declared: declared.length,
    withoutSeries,
  };
}

function listed(series: SeriesView, rules: RulesByName): ListedSeries {
  const { rule, monitor, topic, owner, kind, per, state, since, summary } = series;
  const alertOwner = alertOwnerOf(series, rules);
  return { rule, monitor, topic, owner, kind, per, state, since, summary, alertOwner };
}

function matcherFor(filter: SeriesFilter, rules: RulesByName): (series: SeriesView) => boolean {
  const words = filter.search?.toLowerCase().match(/\S+/g);
  return (series) => {
    const { rule, monitor, kind, topic } = series;
    const alertOwner = alertOwnerOf(series, rules);
    if (filter.topic !== undefined && filter.topic !== topic) return false;
    if (filter.rule !== undefined && filter.rule !== rule) return false;
    if (filter.owner !== undefined && filter.owner !== alertOwner) return false;
    if (!words) return true;
    const names = `${alertOwner} ${monitor} ${kind} ${rule} ${topic}`.toLowerCase();
    return words.every((word) => names.includes(word));
  };
}

/** The newest failure comes first. All else goes by name, so that pages hold still. */
function compare(a: SeriesView, b: SeriesView): number {
  if (a.state !== b.state) return WORST_FIRST.indexOf(a.state) - WORST_FIRST.indexOf(b.state);
  if (a.state === 'failing' && a.since !== b.since) return b.since - a.since;
  return (
    compareNames(a.topic, b.topic) ||
    compareNames(a.rule, b.rule) ||
    compareNames(a.monitor, b.monitor) ||
    compareNames(a.owner ?? '', b.owner ?? '')
  );
}

/** A collator would be too slow for thousands of series at each poll. */
function compareNames(a: string, b: string): number {
  if (a === b) return 0;
  return a < b ? -1 : 1;
}
