import type { UnauditedGroup } from '@kafka-gatekeeper/ledger/view';
import type { ReactNode } from 'react';
import { Table, type Column } from '../ui/table.tsx';

const CAUSES: Record<UnauditedGroup['reason'], string> = {
  'share-group': 'It is a share group, which commits no offsets for the audit to judge.',
};

const COLUMNS: Column<UnauditedGroup>[] = [
  { title: 'Topic', value: (row) => row.topic },
  { title: 'Group', value: (row) => row.group },
  { title: 'Why', cell: (row) => CAUSES[row.reason] },
];

export function NotAudited({ groups }: { groups: readonly UnauditedGroup[] }): ReactNode {
  if (groups.length === 0) return null;
  return <Table title="Not audited" rows={groups} columns={COLUMNS} pageSize={5} empty={null} />;
}
