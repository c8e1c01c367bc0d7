import { Button, SegmentedControl } from '@mantine/core';
import { use, type ReactNode } from 'react';
import type { TimeWindow } from '../../server/quality/schemas.ts';
import { SessionContext } from '../api/session.ts';
import { IconChartHistogram } from '../ui/icons.ts';
import { useSetParameters, useParameter } from '../ui/location.ts';
import { withQuery } from '../ui/url.ts';

export const WINDOWS: Record<TimeWindow, string> = {
  '5m': 'the last 5 minutes',
  '15m': 'the last 15 minutes',
  '1h': 'the last hour',
  '6h': 'the last 6 hours',
  '24h': 'the last 24 hours',
};

export function useWindow(): TimeWindow {
  const wanted = useParameter('window') ?? '';
  return Object.hasOwn(WINDOWS, wanted) ? (wanted as TimeWindow) : '1h';
}

export function WindowControls({ owner }: { owner?: string }): ReactNode {
  const window = useWindow();
  const setParameters = useSetParameters();
  const { grafanaUrl } = use(SessionContext);
  const dashboard = grafanaUrl?.includes('/d/')
    ? grafanaUrl.split('?')[0]
    : grafanaUrl?.replace(/\/?$/, '/d/kafka-gatekeeper');
  return (
    <>
      {dashboard && (
        <Button
          component="a"
          variant="default"
          leftSection={<IconChartHistogram size={16} aria-hidden />}
          href={withQuery(dashboard, { 'var-owner': owner, from: `now-${window}`, to: 'now' })}
        >
          Graphs in Grafana
        </Button>
      )}
      <SegmentedControl
        aria-label="Time window"
        bg="var(--line)"
        styles={{ indicator: { background: 'var(--surface)' } }}
        transitionDuration={0}
        data={Object.keys(WINDOWS)}
        value={window}
        onChange={(next) => setParameters({ window: next })}
      />
    </>
  );
}
