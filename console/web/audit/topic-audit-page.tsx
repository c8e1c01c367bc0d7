import {
  needsAcknowledging,
  type PartitionList,
  type PartitionView,
} from '@kafka-gatekeeper/ledger/view';
import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.ts';
import { FilterChip } from '../quality/violations.tsx';
import { Empty, Page, Tabs } from '../ui/blocks.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useParameter, useLastPathSegment } from '../ui/location.ts';
import { usePaging } from '../ui/table.tsx';
import { DailyHistoryTab } from './days.tsx';
import { FindingsTable } from './findings-page.tsx';
import { NotAudited } from './not-audited.tsx';
import { PartitionDiagram } from './partition-diagram.tsx';
import { UnverifiableTable } from './unverifiable.tsx';
import { VerdictLegend, VERDICT_MEANINGS } from './verdicts.tsx';

function hasProblem({ faults, groups }: PartitionView): boolean {
  const bad = groups.some(
    ({ ranges, stalled }) =>
      stalled ||
      ranges.some(needsAcknowledging) ||
      ranges.some(({ verdict }) => VERDICT_MEANINGS[verdict][0] === 'bad'),
  );
  return bad || faults.length > 0;
}

export function PartitionDiagrams({ partitions }: Pick<PartitionList, 'partitions'>): ReactNode {
  const problemsFirst = partitions.toSorted(
    (a, b) => Number(hasProblem(b)) - Number(hasProblem(a)),
  );
  const { shown, footer } = usePaging(problemsFirst, 'page', 10, 'Partitions');
  return (
    <>
      {shown.map((view) => (
        <PartitionDiagram key={`${view.topicId}/${view.partition}`} view={view} />
      ))}
      {footer}
      <div className="row" style={{ justifyContent: 'space-between' }}>
        <VerdictLegend />
        <span className="muted small">Short ranges are drawn wider than their share.</span>
      </div>
    </>
  );
}

function Partitions({ partitions }: Pick<PartitionList, 'partitions'>): ReactNode {
  if (partitions.length > 0) return <PartitionDiagrams partitions={partitions} />;
  return (
    <div className="card">
      <Empty title="The audit has nothing on this">
        No AuditPolicy names the topic, or the group has not read it, or the policy ignores the
        group.
      </Empty>
    </div>
  );
}

export function TopicAuditPage(): ReactNode {
  const topic = useLastPathSegment();
  const group = useParameter('group');
  const query = useApi('/audit/partitions', { query: { topic, group } });
  const findings = useApi('/audit/findings', { query: { topic, group } }).data?.findings ?? [];
  const first = query.data?.partitions[0];
  return (
    <Page
      title={topic}
      parent={['Audit', '/audit']}
      about={first && `Audited by ${first.policy}, for ${first.owner}.`}
      actions={
        <>
          <FilterChip name="group" />
          <Button component={Link} to={paths.topic(topic)} variant="default">
            Replicas and settings
          </Button>
        </>
      }
    >
      <Loaded query={query} what="The audit">
        {({ partitions, notAudited }) => (
          <>
            {findings.length > 0 && (
              <FindingsTable title="Findings" findings={findings} pageSize={5} />
            )}
            <UnverifiableTable topic={topic} partitions={partitions} />
            <NotAudited groups={notAudited} />
            <Tabs
              tabs={{
                partitions: ['Partitions', <Partitions key="partitions" partitions={partitions} />],
                days: ['By day', <DailyHistoryTab key="days" topic={topic} group={group} />],
              }}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}
