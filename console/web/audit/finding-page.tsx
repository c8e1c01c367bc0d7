import { acknowledgementsOf, type Finding } from '@kafka-gatekeeper/ledger/view';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi, send } from '../api/client.ts';
import { Card, Empty, Facts, Notice, Page } from '../ui/blocks.tsx';
import { formatMoment, formatOffsets } from '../ui/format.ts';
import { AdminButton } from '../ui/forms.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useSetParameters, useParameter, useLastPathSegment } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';
import { AcknowledgeDialog } from './acknowledge-dialog.tsx';
import { findingTitle } from './findings-page.tsx';
import { RewindDialog } from './rewind-dialog.tsx';
import { PartitionDiagrams } from './topic-audit-page.tsx';
import { VERDICT_MEANINGS, FindingStatus } from './verdicts.tsx';

function Evidence({ finding }: { finding: Finding }): ReactNode {
  const { topic, topicId, partition, group, resolvedAt } = finding;
  const query = useApi('/audit/partitions', {
    query: { topic, partition, group: group ?? undefined },
  });
  const partitions = query.data?.partitions.filter((each) => each.topicId === topicId) ?? [];
  return (
    <>
      {acknowledgementsOf(finding).map(({ by, at, note }, index) => (
        <Notice key={index} tone="info" title={`Acknowledged by ${by} on ${formatMoment(at)}.`}>
          {note}
        </Notice>
      ))}
      <Card title="Evidence" tools={<FindingStatus state={finding.state} />}>
        <Facts
          facts={{
            'What was seen': finding.evidence,
            Topic: <Link to={paths.auditTopic(topic)}>{topic}</Link>,
            Where: `Partition ${partition}, offsets ${formatOffsets(finding)}`,
            'Consumer group':
              group === null ? 'All groups' : <Link to={paths.group(group)}>{group}</Link>,
            Cause: `${finding.reason}, in the ${finding.tier} tier`,
            Owner: `${finding.owner}, by the policy ${finding.policy}`,
            Found: formatMoment(finding.foundAt),
            Resolved: resolvedAt && formatMoment(resolvedAt),
          }}
        />
      </Card>
      {partitions.length > 0 && <PartitionDiagrams partitions={partitions} />}
      <Table
        title="Witnesses"
        rows={finding.witnesses}
        empty={<Empty title="No proxy or client reported on these records" />}
        columns={[
          { title: 'Tier', value: (row) => row.tier },
          { title: 'Client', value: (row) => row.client || null },
          { title: 'Reported from', value: (row) => row.host },
          { title: 'Zone', value: (row) => row.facility || null },
        ]}
      />
    </>
  );
}

export function FindingPage(): ReactNode {
  const id = useLastPathSegment();
  const setParameters = useSetParameters();
  const dialog = useParameter('dialog');
  const query = useApi('/audit/findings');
  const finding = query.data?.findings.find((each) => each.id === id);
  const open = finding?.state === 'open';
  const canRewind = finding?.verdict === 'skipped' && finding.state !== 'resolved';
  return (
    <Page
      title={finding ? `${findingTitle(finding)} in ${finding.topic}` : 'Finding'}
      parent={['Findings', '/audit/findings']}
      about={finding && `${VERDICT_MEANINGS[finding.verdict][1]}.`}
      actions={
        <>
          {canRewind && (
            <AdminButton variant="default" onClick={() => setParameters({ dialog: 'rewind' })}>
              Rewind the group
            </AdminButton>
          )}
          {finding && (
            <AdminButton
              variant={open ? undefined : 'default'}
              onClick={() => setParameters({ dialog: 'acknowledge' })}
            >
              {open ? 'Acknowledge' : 'Add a note'}
            </AdminButton>
          )}
        </>
      }
    >
      <Loaded query={query} what="This finding">
        {() =>
          finding ? (
            <Evidence finding={finding} />
          ) : (
            <div className="card">
              <Empty title="No finding has this id" />
            </div>
          )
        }
      </Loaded>
      {canRewind && dialog === 'rewind' && <RewindDialog id={id} />}
      {/* It stays open if another admin is quicker, so that the typed note is not lost. */}
      {finding && dialog === 'acknowledge' && (
        <AcknowledgeDialog
          title={open ? 'Acknowledge this finding' : 'Add a note to this finding'}
          onAcknowledge={(note) =>
            send('POST /audit/findings/{id}/acknowledge', { params: { id }, body: { note } })
          }
        >
          {open
            ? 'Its alert resolves. The finding stays in the history, with your name.'
            : `This finding is ${finding.state} already. Your note is added to it.`}
        </AcknowledgeDialog>
      )}
    </Page>
  );
}
