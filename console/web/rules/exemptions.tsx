import type { ReactNode } from 'react';
import type { RuleSummary } from '../../server/rules/schemas.ts';
import { useApi } from '../api/client.ts';
import { OWNER, RULE } from '../quality/tables.tsx';
import { formatDuration, formatMoment } from '../ui/format.ts';
import { StatusBadge, Tags } from '../ui/indicators.tsx';
import { Table } from '../ui/table.tsx';

/** From this long before its end, an exemption is highlighted. Its owner's alert starts then too. */
const ENDING_MS = 3 * 86_400_000;

function ExemptionState({ until, ended }: { until: number; ended: boolean }): ReactNode {
  if (ended) return <StatusBadge tone="neutral">Ended</StatusBadge>;
  const left = until - Date.now();
  return (
    <StatusBadge tone={left < ENDING_MS ? 'warn' : 'info'}>
      Ends in {formatDuration(left)}
    </StatusBadge>
  );
}

/** Lists the exemptions in force, then those that have ended. Shows nothing if there are none. */
export function ExemptionsTable({
  rules,
  owner,
}: {
  rules: RuleSummary[];
  owner?: string;
}): ReactNode {
  const rows = rules
    .flatMap(({ name, exemptions = [] }) => exemptions.map((each) => ({ ...each, rule: name })))
    .filter((row) => owner === undefined || row.owner === owner)
    .sort((a, b) => Number(a.ended) - Number(b.ended) || a.until - b.until);
  if (rows.length === 0) return null;
  return (
    <Table
      title="Exemptions"
      rows={rows}
      empty={null}
      columns={[
        owner === undefined && OWNER,
        RULE,
        {
          title: 'Checks',
          value: ({ checks }) => checks?.join(' ') ?? 'All',
          cell: ({ checks }) => (checks ? <Tags names={checks} /> : 'All'),
        },
        { title: 'Reason', value: (row) => row.reason ?? null },
        { title: 'Until', value: (row) => row.until, cell: (row) => formatMoment(row.until) },
        {
          title: 'State',
          cell: ({ until, ended }) => <ExemptionState until={until} ended={ended} />,
        },
      ]}
    />
  );
}

export function OwnerExemptions({ owner }: { owner: string }): ReactNode {
  const { data } = useApi('/rules');
  return <ExemptionsTable rules={data?.rules ?? []} owner={owner} />;
}
