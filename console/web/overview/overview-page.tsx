import type { FindingList } from '@kafka-gatekeeper/ledger/view';
import { Skeleton } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ClusterSummary } from '../../server/cluster/schemas.ts';
import type { QualityReport } from '../../server/quality/schemas.ts';
import { useApi, type ApiQuery } from '../api/client.ts';
import { hasLiveProxy } from '../quality/coverage.ts';
import { Card, Empty, Page, Stat, Stats, TONE_ICONS } from '../ui/blocks.tsx';
import { formatCount, formatShare, plural, NO_VALUE } from '../ui/format.ts';
import { Ago, StatusBadge } from '../ui/indicators.tsx';
import { sinceText, staleInfoOf } from '../ui/loaded.tsx';
import {
  auditConcerns,
  clusterConcerns,
  unverifiableConcerns,
  monitorConcerns,
  moveConcerns,
  qualityConcerns,
  worstFirst,
  type Concern,
  reloadConcerns,
  revisionConcerns,
  SHOWN_OF_A_KIND,
} from './concerns.ts';

const dataIfCurrent = <Data extends object>(query: ApiQuery<Data>): Data | undefined =>
  staleInfoOf(query) ? undefined : query.data;

function staleConcerns(query: ApiQuery<object>, what: string, path: string): Concern[] {
  const staleInfo = staleInfoOf(query);
  if (!staleInfo) return [];
  const title =
    staleInfo.since === null
      ? `${what} is not available yet`
      : `${what} is stale since ${sinceText(staleInfo.since)}`;
  return [{ tone: 'bad', title, detail: `${staleInfo.cause}.`, path }];
}

function ConcernItem({ tone, title, detail, path, owner, at }: Concern): ReactNode {
  const Icon = TONE_ICONS[tone];
  return (
    <li data-tone={tone}>
      <span className="mark">
        <Icon size={18} aria-hidden />
      </span>
      <div className="grow">
        <Link to={path}>{title}</Link>
        <div className="muted small">{detail}</div>
      </div>
      <div className="whose">
        <StatusBadge tone={owner ? 'info' : 'neutral'}>{owner ?? 'platform'}</StatusBadge>
        {at && (
          <div className="muted small">
            <Ago time={at} />
          </div>
        )}
      </div>
    </li>
  );
}

interface Sources {
  quality: QualityReport | undefined;
  audit: FindingList | undefined;
  cluster: ClusterSummary | undefined;
}

/** Shows the headline figures. The caller passes undefined for stale data, shown as "not known". */
function Figures({ quality, audit, cluster }: Sources): ReactNode {
  const totals = quality && hasLiveProxy(quality) ? quality.totals : null;
  const reporting = quality?.proxies.filter(({ state }) => state === 'reporting').length ?? 0;
  const findings = audit?.policies || audit?.findings.length ? audit.findings.length : undefined;
  const online = cluster?.brokers.filter((each) => each.online).length;
  return (
    <Stats>
      <Stat
        label="Records checked"
        value={formatCount(totals?.records)}
        note={totals ? `last hour, by ${plural(reporting, 'proxy', 'proxies')}` : 'not known'}
      />
      <Stat
        label="Failure rate"
        value={totals ? formatShare(totals.invalid, totals.records) : NO_VALUE}
        note={totals ? plural(totals.invalid, 'invalid record') : 'not known'}
        tone={!!totals?.invalid && 'warn'}
      />
      <Stat
        label="Open findings"
        value={formatCount(findings)}
        tone={!!findings && 'bad'}
        note={audit ? plural(audit.policies, 'audit policy', 'audit policies') : 'not known'}
      />
      <Stat
        label="Brokers online"
        value={cluster ? `${online} of ${cluster.brokers.length}` : NO_VALUE}
        note={cluster ? plural(cluster.partitions, 'partition') : 'not known'}
        tone={online !== cluster?.brokers.length && 'bad'}
      />
    </Stats>
  );
}

export function OverviewPage(): ReactNode {
  const quality = useApi('/quality', { query: { window: '1h' } });
  const audit = useApi('/audit/findings', { query: { state: 'open' } });
  const deliveries = useApi('/audit');
  const cluster = useApi('/cluster');
  const moves = useApi('/moves');
  const rules = useApi('/rules');
  const monitors = useApi('/monitors', { query: { state: 'failing', pageSize: SHOWN_OF_A_KIND } });
  const concerns = worstFirst([
    ...staleConcerns(cluster, 'The state of the cluster', '/brokers'),
    ...staleConcerns(quality, 'Data quality', '/quality'),
    ...staleConcerns(audit, 'The audit', '/audit'),
    ...staleConcerns(monitors, 'The list of monitors', '/monitors'),
    ...(cluster.data ? clusterConcerns(cluster.data) : []),
    ...auditConcerns(audit.data?.findings ?? []),
    ...(monitors.data ? monitorConcerns(monitors.data) : []),
    ...unverifiableConcerns(deliveries.data?.topics ?? []),
    ...reloadConcerns(rules.data?.reloadError),
    ...revisionConcerns(quality.data?.proxies ?? [], rules.data?.revision),
    ...(quality.data?.updatedAt ? qualityConcerns(quality.data) : []),
    ...moveConcerns(moves.data?.moves ?? []),
  ]);
  const loading = [quality, audit, deliveries, cluster, rules, monitors].some(
    ({ data, error }) => !data && !error,
  );
  return (
    <Page title="Overview" about="What needs attention now, and whose it is.">
      <Figures
        quality={dataIfCurrent(quality)}
        audit={dataIfCurrent(audit)}
        cluster={dataIfCurrent(cluster)}
      />
      <Card title="Needs attention">
        <ul className="items">
          {concerns.map((concern, index) => (
            <ConcernItem key={index} {...concern} />
          ))}
        </ul>
        {loading && <Skeleton height={120} role="progressbar" aria-label="Loading" />}
        {!loading && concerns.length === 0 && (
          <Empty tone="good" title="Nothing needs attention">
            No invalid record in the last hour, no failing monitor, no open finding, and every
            partition is in sync.
          </Empty>
        )}
      </Card>
    </Page>
  );
}
