import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { QualityReport } from '../../server/quality/schemas.ts';
import { plural } from '../ui/format.ts';
import { paths } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';

export function ClientsTable({ report }: { report: QualityReport }): ReactNode {
  const { clients, unlistedClientViolations: unlisted } = report;
  return (
    <Table
      title="Failing clients"
      note={unlisted > 0 ? `without ${plural(unlisted, 'violation')} of other clients` : undefined}
      rows={clients}
      pageSize={10}
      empty={null}
      columns={[
        { title: 'Client', value: (row) => row.clientId || null },
        { title: 'Topic', value: (row) => row.topic },
        {
          title: 'Rule',
          value: (row) => row.rule,
          cell: ({ rule }) => <Link to={paths.rule(rule)}>{rule}</Link>,
        },
        { title: 'Check', value: (row) => row.check },
        { title: 'Violations', numeric: true, value: (row) => row.violations },
      ]}
    />
  );
}
