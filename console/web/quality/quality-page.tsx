import type { ReactNode } from 'react';
import { useApi } from '../api/client.ts';
import { Page, Tabs } from '../ui/blocks.tsx';
import { useParameter } from '../ui/location.ts';
import { QualityTotals, Timeline } from './summary.tsx';
import { ChecksTable, OwnersTable, ProxiesTable, TopicsTable } from './tables.tsx';
import { FilterChip, RecentViolations } from './violations.tsx';
import { useWindow, WindowControls, WINDOWS } from './window.tsx';

export function QualityPage(): ReactNode {
  const window = useWindow();
  const topic = useParameter('topic');
  const query = useApi('/quality', { query: { window, topic } });
  return (
    <Page
      title="Data quality"
      about={`Summed over all proxies, for ${WINDOWS[window]}.`}
      actions={
        <>
          <FilterChip name="topic" />
          <WindowControls />
        </>
      }
    >
      <QualityTotals query={query}>
        {(report) => (
          <>
            <Timeline report={report} />
            <Tabs
              tabs={{
                owners: ['By owner', <OwnersTable report={report} topic={topic} />],
                topics: ['By topic', <TopicsTable report={report} />],
                checks: ['By check', <ChecksTable report={report} />],
                records: ['Recent violations', <RecentViolations />],
                proxies: ['Proxies', <ProxiesTable report={report} />],
              }}
            />
          </>
        )}
      </QualityTotals>
    </Page>
  );
}
