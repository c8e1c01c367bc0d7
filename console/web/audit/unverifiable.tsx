/** Lists the unverifiable offsets that nobody has acknowledged, with the remedy for each reason. */
import {
  doubtsIn,
  unacknowledgedOf,
  type Doubt,
  type PartitionView,
} from '@kafka-gatekeeper/ledger/view';
import { useState, type ReactNode } from 'react';
import { send } from '../api/client.ts';
import { formatOffsets, plural } from '../ui/format.ts';
import { AdminButton } from '../ui/forms.tsx';
import { useSetParameters, useParameter } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';
import { AcknowledgeDialog } from './acknowledge-dialog.tsx';

interface Props {
  topic: string;
  partitions: readonly PartitionView[];
}

type Row = Doubt & { group: string };

function rowsOf(partitions: readonly PartitionView[]): Row[] {
  const views = partitions.flatMap(({ groups }) => groups);
  return [...Map.groupBy(views, ({ group }) => group)].flatMap(([group, same]) =>
    doubtsIn(same.flatMap(({ ranges }) => ranges)).map((doubt) => ({ ...doubt, group })),
  );
}

function RangesDialog({ topic, partitions, group }: Props & { group: string }): ReactNode {
  // The ranges are captured when the dialog opens, so the user never acknowledges a range that
  // appeared later and was not shown.
  const [shown] = useState(() => unacknowledgedOf(partitions, group));
  const all = shown.flatMap(({ ranges }) => ranges);
  const offsets = all.reduce((sum, { begin, end }) => sum + end - begin, 0);
  const [only] = all;
  const where =
    only && all.length === 1
      ? `${formatOffsets(only)} of partition ${shown[0]!.partition}`
      : `in ${plural(all.length, 'range')}`;
  const acknowledge = (note: string): Promise<unknown> =>
    send('POST /audit/unverifiable/acknowledge', {
      body: {
        topic,
        group,
        note,
        partitions: shown.map(({ partition, ranges }) => ({ partition, ranges })),
      },
    });
  return (
    <AcknowledgeDialog title="Acknowledge unverifiable offsets" onAcknowledge={acknowledge}>
      This covers {plural(offsets, 'offset')} of {group}, {where}. They stay unverifiable, and no
      longer count towards the alert.
    </AcknowledgeDialog>
  );
}

export function UnverifiableTable({ topic, partitions }: Props): ReactNode {
  const setParameters = useSetParameters();
  const dialog = useParameter('dialog');
  const chosen = useParameter('of');
  const rows = rowsOf(partitions);
  const button = ({ group }: Row): ReactNode => (
    <AdminButton
      size="xs"
      variant="default"
      aria-label={`Acknowledge the unverifiable offsets of ${group}`}
      onClick={() => setParameters({ dialog: 'acknowledge', of: group })}
    >
      Acknowledge
    </AdminButton>
  );
  return (
    <>
      {rows.length > 0 && (
        <Table
          title="Unverifiable offsets"
          rows={rows}
          pageSize={5}
          empty={null}
          columns={[
            { title: 'Consumer group', value: (row) => row.group },
            { title: 'Offsets', numeric: true, value: (row) => row.offsets },
            {
              title: 'Reason',
              value: (row) => row.reason ?? null,
              cell: (row) => <span className="nowrap">{row.reason}</span>,
            },
            { title: 'What would remove the doubt', cell: (row) => row.remedy },
            { title: 'Actions', cell: button },
          ]}
        />
      )}
      {dialog === 'acknowledge' && chosen !== undefined && (
        <RangesDialog topic={topic} partitions={partitions} group={chosen} />
      )}
    </>
  );
}
