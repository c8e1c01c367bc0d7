import type { ReactNode } from 'react';
import { useApi } from '../api/client.ts';
import { FailingMonitors } from '../monitors/failing-monitors.tsx';
import { OwnerExemptions } from '../rules/exemptions.tsx';
import { Empty, Page } from '../ui/blocks.tsx';
import { useParameter, useLastPathSegment } from '../ui/location.ts';
import { ClientsTable } from './clients.tsx';
import { QualityTotals, Timeline } from './summary.tsx';
import { ChecksTable, TopicsTable } from './tables.tsx';
import { FilterChip, RecentViolations } from './violations.tsx';
import { useWindow, WindowControls, WINDOWS } from './window.tsx';

/** One owner's data quality. Alerts link to this page, so the failing checks come first. */
export function OwnerPage(): ReactNode {
  const owner = useLastPathSegment();
  const window = useWindow();
  const topic = useParameter('topic');
  const query = useApi('/quality', { query: { window, owner, topic } });
  const whose = owner === '_other' ? 'Owners beyond the limit on names' : "This owner's records";
  return (
    <Page
      title={owner}
      parent={['Data quality', '/quality']}
      about={`${whose}, for ${WINDOWS[window]}.`}
      actions={
        <>
          <FilterChip name="topic" />
          <WindowControls owner={owner} />
        </>
      }
    >
      <FailingMonitors owner={owner} />
      <QualityTotals query={query}>
        {(report) =>
          report.topics.length === 0 ? (
            <div className="card">
              <Empty title={`No record has named this owner in ${WINDOWS[window]}`}>
                Names are matched exactly. An older alert may need a longer window.
              </Empty>
            </div>
          ) : (
            <>
              <ChecksTable report={report} pageSize={5} />
              {report.clients.length > 0 && <ClientsTable report={report} />}
              {report.checks.length > 0 && <RecentViolations owner={owner} />}
              <Timeline report={report} />
              <TopicsTable report={report} />
            </>
          )
        }
      </QualityTotals>
      <OwnerExemptions owner={owner} />
    </Page>
  );
}
