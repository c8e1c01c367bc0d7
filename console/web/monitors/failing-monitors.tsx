import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../api/client.ts';
import { Card } from '../ui/blocks.tsx';
import { formatCount } from '../ui/format.ts';
import { withQuery } from '../ui/url.ts';
import { SeriesItems } from './series-items.tsx';
import { STATES } from './states.tsx';

/** The failing series of an owner or a rule, for its page. It is absent if there are no series. */
export function FailingMonitors({ owner, rule }: { owner?: string; rule?: string }): ReactNode {
  const { data, error } = useApi('/monitors', {
    query: { owner, rule, state: 'failing', pageSize: 5 },
  });
  if (!data) return null;
  const counts = Object.entries(STATES).flatMap(([state, { label }]) => {
    const count = data.counts[state as keyof typeof STATES];
    return count > 0 ? [`${formatCount(count)} ${label.toLowerCase()}`] : [];
  });
  if (counts.length === 0) return null;
  return (
    <Card
      title="Monitors"
      note={error ? 'stale' : counts.join(', ')}
      tools={<Link to={withQuery('/monitors', { owner, rule })}>See all series</Link>}
    >
      {data.total > 0 && <SeriesItems series={data.series} />}
    </Card>
  );
}
