import { CATEGORIES, type AuditOverview, type TopicSummary } from '@kafka-gatekeeper/ledger/view';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.ts';
import { Empty, Page, Stat, Stats } from '../ui/blocks.tsx';
import { formatCount, plural } from '../ui/format.ts';
import { IconShieldCheck } from '../ui/icons.ts';
import { StatusBadge, ProblemCount } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { withQuery } from '../ui/url.ts';
import { FindingsTable } from './findings-page.tsx';
import { NotAudited } from './not-audited.tsx';
import { VerdictLegend, VerdictBar, VerdictStatus } from './verdicts.tsx';

type Group = TopicSummary['groups'][number];
type Row = { topic: TopicSummary; group?: Group };

function GroupVerdict({ group }: { group: Group }): ReactNode {
  const hasNoOffsets = CATEGORIES.every((name) => group.offsets[name] === 0);
  return (
    <span className="row">
      {hasNoOffsets ? (
        <StatusBadge tone="neutral">No records yet</StatusBadge>
      ) : (
        <VerdictStatus verdict={group.verdict} />
      )}
      {group.stalledPartitions > 0 && <VerdictStatus verdict="stalled" />}
      {group.verdict === 'unverifiable' && group.unacknowledged.length === 0 && (
        <span className="aside">acknowledged</span>
      )}
      {group.withheld > 0 && <span className="aside">{formatCount(group.withheld)} withheld</span>}
    </span>
  );
}

const openFindings = ({ topic, group }: Row): number => (group ?? topic).openFindings;

const COLUMNS: Column<Row>[] = [
  {
    title: 'Topic',
    value: (row) => row.topic.topic,
    cell: ({ topic: { topic } }) => <Link to={paths.auditTopic(topic)}>{topic}</Link>,
  },
  {
    title: 'Consumer group',
    value: ({ group }) => group?.group ?? null,
    cell: ({ topic, group }) =>
      group ? (
        <>
          <Link to={withQuery(paths.auditTopic(topic.topic), { group: group.group })}>
            {group.group}
          </Link>
          {group.required && <span className="aside"> required</span>}
        </>
      ) : (
        <span className="muted">None seen yet</span>
      ),
  },
  { title: 'Owner', value: (row) => row.topic.owner },
  {
    title: 'Verdict',
    value: ({ group }) => group?.verdict ?? null,
    cell: ({ group }) => group && <GroupVerdict group={group} />,
  },
  { title: 'Offsets', cell: ({ group }) => group && <VerdictBar offsets={group.offsets} /> },
  { title: 'Pending', numeric: true, value: ({ group }) => group?.offsets.pending ?? null },
  {
    title: 'Open findings',
    numeric: true,
    value: openFindings,
    cell: (row) => <ProblemCount count={openFindings(row)} />,
  },
];

export function NoPolicy(): ReactNode {
  return (
    <div className="card">
      <Empty icon={IconShieldCheck} title="No topic is audited">
        Apply an AuditPolicy that names a topic. This page then shows whether each of its records
        reached each consumer group, with no change to any client.
      </Empty>
    </div>
  );
}

function Deliveries({ topics, notAudited }: AuditOverview): ReactNode {
  const findings = useApi('/audit/findings', { query: { state: 'open' } }).data?.findings ?? [];
  const rows = topics.flatMap((topic): Row[] =>
    topic.groups.length > 0 ? topic.groups.map((group) => ({ topic, group })) : [{ topic }],
  );
  const total = (...names: (keyof Group['offsets'])[]): number =>
    rows.reduce(
      (sum, { group }) => sum + names.reduce((own, name) => own + (group?.offsets[name] ?? 0), 0),
      0,
    );
  const partitions = topics.reduce((sum, topic) => sum + topic.partitions, 0);
  const unproved = total('earlier-method');
  const unacknowledged = rows
    .flatMap(({ group }) => group?.unacknowledged ?? [])
    .reduce((sum, { offsets }) => sum + offsets, 0);
  const missing = total('skipped', 'lost', 'corrupt');
  return (
    <>
      <Stats>
        <Stat
          label="Audited topics"
          value={formatCount(topics.length)}
          note={plural(partitions, 'partition')}
        />
        <Stat
          label="Arrived"
          value={formatCount(total('complete', 'delivered'))}
          note="offsets, over all groups"
        />
        {unproved > 0 && (
          <Stat
            label="Judged by the earlier method"
            value={formatCount(unproved)}
            note="offsets, not proved"
          />
        )}
        <Stat label="Pending" value={formatCount(total('pending'))} note="offsets" />
        <Stat
          label="Unverifiable"
          value={formatCount(total('unverifiable'))}
          note={
            unacknowledged > 0
              ? `offsets, ${formatCount(unacknowledged)} not acknowledged`
              : 'offsets'
          }
          tone={unacknowledged > 0 && 'warn'}
        />
        <Stat
          label="Skipped, lost or corrupt"
          value={formatCount(missing)}
          note="offsets"
          tone={missing > 0 && 'bad'}
        />
      </Stats>
      {findings.length > 0 && (
        <FindingsTable title="Open findings" findings={findings} pageSize={5} />
      )}
      <Table
        title="Topics by consumer group"
        columns={COLUMNS}
        rows={rows.sort((a, b) => openFindings(b) - openFindings(a))}
        empty={<Empty title="No topic matches a policy yet" />}
      />
      <VerdictLegend />
      <NotAudited groups={notAudited} />
    </>
  );
}

export function AuditPage(): ReactNode {
  const query = useApi('/audit');
  return (
    <Page title="Audit" about="Whether every record has reached every consumer group.">
      <Loaded query={query} what="The audit">
        {(audit) =>
          audit.policies === 0 && audit.topics.length === 0 ? (
            <NoPolicy />
          ) : (
            <Deliveries {...audit} />
          )
        }
      </Loaded>
    </Page>
  );
}
