/** Builds the overview page's list of things that need attention. */
import type { Finding, TopicSummary } from '@kafka-gatekeeper/ledger/view';
import type { MoveSummary } from '../../server/cluster/moves/schemas.ts';
import type { ClusterSummary } from '../../server/cluster/schemas.ts';
import type { SeriesList } from '../../server/monitors/schemas.ts';
import type { QualityReport } from '../../server/quality/schemas.ts';
import { seriesTitle } from '../monitors/series-items.tsx';
import { coverageGaps } from '../quality/coverage.ts';
import { revisionDifference } from '../quality/revisions.ts';
import { formatCount, formatShare, plural } from '../ui/format.ts';
import { paths } from '../ui/location.ts';
import { withQuery } from '../ui/url.ts';

export interface Concern {
  tone: 'bad' | 'warn' | 'info';
  title: string;
  detail: string;
  path: string;
  /** The owner who should act. Without one, the page shows "platform". */
  owner?: string;
  at?: number | null;
}

export const SHOWN_OF_A_KIND = 6;

function firstFew(concerns: Concern[], rest: (count: number) => Omit<Concern, 'tone'>): Concern[] {
  const sorted = worstFirst(concerns);
  if (sorted.length <= SHOWN_OF_A_KIND + 1) return sorted;
  return [
    ...sorted.slice(0, SHOWN_OF_A_KIND),
    { tone: sorted[SHOWN_OF_A_KIND]!.tone, ...rest(concerns.length - SHOWN_OF_A_KIND) },
  ];
}

export function clusterConcerns({ brokers, offline, underReplicated }: ClusterSummary): Concern[] {
  const concerns = brokers
    .filter(({ online }) => !online)
    .map(({ id, replicas, rack }): Concern => ({
      tone: 'bad',
      title: `Broker ${id} is down`,
      detail: `It holds ${plural(replicas, 'replica')}${rack ? ` in the rack ${rack}` : ''}.`,
      path: paths.broker(id),
    }));
  if (offline > 0) {
    concerns.push({
      tone: 'bad',
      title: `${plural(offline, 'partition is', 'partitions are')} offline`,
      detail: 'With no leader, nothing can be written or read.',
      path: '/brokers',
    });
  }
  if (underReplicated > 0) {
    concerns.push({
      tone: 'warn',
      title: `${plural(underReplicated, 'partition is', 'partitions are')} under-replicated`,
      detail: 'Some replicas are not in sync with their leader.',
      path: '/brokers',
    });
  }
  return concerns;
}

export function auditConcerns(open: readonly Finding[]): Concern[] {
  const groups = Map.groupBy(open, ({ topic, group, verdict }) =>
    JSON.stringify([topic, group, verdict]),
  );
  const concerns = [...groups.values()].map((findings): Concern => {
    const [{ id, topic, group, verdict, owner, evidence, foundAt }] = findings as [Finding];
    const offsets = findings.reduce((sum, { begin, end }) => sum + end - begin, 0);
    return {
      tone: verdict === 'stalled' ? 'warn' : 'bad',
      title: `${plural(offsets, 'offset')} ${verdict} in ${topic}${group === null ? '' : ` for ${group}`}`,
      detail:
        findings.length === 1
          ? evidence
          : `${findings.length} open findings. The latest: ${evidence}`,
      path:
        findings.length === 1
          ? paths.finding(id)
          : withQuery(paths.auditTopic(topic), { group: group ?? undefined }),
      owner,
      at: foundAt,
    };
  });
  return firstFew(concerns, (count) => ({
    title: `${formatCount(count)} more delivery problems`,
    detail: 'See all findings.',
    path: '/audit/findings',
    owner: 'several',
  }));
}

export function unverifiableConcerns(topics: readonly TopicSummary[]): Concern[] {
  const concerns = topics.flatMap(({ topic, owner, groups }) =>
    groups.flatMap(({ group, unacknowledged }): Concern[] => {
      const [commonest] = unacknowledged;
      if (!commonest) return [];
      const offsets = unacknowledged.reduce((sum, doubt) => sum + doubt.offsets, 0);
      const title = `${plural(offsets, 'offset')} unverifiable in ${topic} for ${group}`;
      const path = withQuery(paths.auditTopic(topic), { group });
      return [{ tone: 'warn', title, detail: commonest.remedy, path, owner }];
    }),
  );
  return firstFew(concerns, (count) => ({
    title: `${formatCount(count)} more groups have unverifiable offsets`,
    detail: 'See the audit.',
    path: '/audit',
    owner: 'several',
  }));
}

function ownerConcern(counts: QualityReport['owners'][number]): Concern {
  const { owner, records, invalid, violations, topCheck, lastViolationAt } = counts;
  const amount = invalid > 0 ? plural(invalid, 'invalid record') : plural(violations, 'violation');
  const share =
    invalid > 0 ? `${formatShare(invalid, records)} of its records in the last hour. ` : '';
  return {
    tone: 'warn',
    title: `${amount} from ${owner}`,
    detail: `${share}The check that fails most is “${topCheck}”.`,
    path: paths.owner(owner),
    owner,
    at: lastViolationAt,
  };
}

export function qualityConcerns(report: QualityReport): Concern[] {
  const path = '/quality?tab=proxies';
  const gaps = coverageGaps(report).map((gap): Concern => ({ tone: 'warn', ...gap, path }));
  if (!report.totals) {
    gaps.push({
      tone: 'warn',
      title: 'No proxy has reported in the last hour',
      detail: 'Data quality is unknown until one does.',
      path,
    });
  }
  const owners = report.owners.filter(({ violations }) => violations > 0).map(ownerConcern);
  const rest = (count: number): Omit<Concern, 'tone'> => ({
    title: `${formatCount(count)} more owners have invalid records`,
    detail: 'See all owners.',
    path: '/quality',
    owner: 'several',
  });
  return [...gaps, ...firstFew(owners, rest)];
}

/** Takes the first page of the failing series. */
export function monitorConcerns({ series, counts }: SeriesList): Concern[] {
  const concerns = series.map((each): Concern => ({
    tone: 'bad',
    title: `The monitor ${seriesTitle(each)} is failing`,
    detail: each.summary,
    path: paths.series(each),
    owner: each.alertOwner,
    at: each.since,
  }));
  if (counts.failing > series.length) {
    concerns.push({
      tone: 'bad',
      title: `${plural(counts.failing - series.length, 'more series is', 'more series are')} failing`,
      detail: 'See all monitors.',
      path: '/monitors?state=failing',
      owner: 'several',
    });
  }
  for (const state of ['over budget', 'behind'] as const) {
    if (counts[state] === 0) continue;
    concerns.push({
      tone: 'warn',
      title: `${plural(counts[state], 'monitored series is', 'monitored series are')} ${state}`,
      detail: 'No fault is found there until that ends.',
      path: withQuery('/monitors', { state }),
    });
  }
  return concerns;
}

export function reloadConcerns(reloadError: string | undefined): Concern[] {
  if (!reloadError) return [];
  const detail = reloadError.split('\n')[0]!;
  return [{ tone: 'bad', title: 'The latest rules do not load', detail, path: '/rules' }];
}

export function revisionConcerns(
  proxies: QualityReport['proxies'],
  revision: string | null | undefined,
): Concern[] {
  const difference = revisionDifference(proxies, revision);
  if (!difference) return [];
  const { title, detail } = difference;
  return [{ tone: 'warn', title, detail, path: '/quality?tab=proxies' }];
}

export function moveConcerns(moves: readonly MoveSummary[]): Concern[] {
  return moves.flatMap((move): Concern[] => {
    const about = { path: paths.move(move.id), owner: move.startedBy, at: move.startedAt };
    if (move.partitionsBlocked > 0) {
      const detail = `${plural(move.partitionsBlocked, 'partition has', 'partitions have')} no leader to copy from.`;
      return [{ tone: 'bad', title: `Blocked: ${move.title}`, detail, ...about }];
    }
    if (move.endedAt === undefined) {
      return [
        {
          tone: 'info',
          title: `Under way: ${move.title}`,
          detail: `${move.partitionsDone} of ${plural(move.partitionCount, 'partition')} have arrived.`,
          ...about,
        },
      ];
    }
    const [left] = move.throttledResources;
    return left
      ? [
          {
            tone: 'warn',
            title: `A throttle is still set on ${left}`,
            detail: 'Its move has ended. The auditor keeps trying to remove it.',
            ...about,
          },
        ]
      : [];
  });
}

export function worstFirst(concerns: readonly Concern[]): Concern[] {
  const order = ['bad', 'warn', 'info'];
  return concerns.toSorted((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone));
}
