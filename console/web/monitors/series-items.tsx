import type { SeriesId } from '@kafka-gatekeeper/monitors/view';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { ListedSeries } from '../../server/monitors/schemas.ts';
import { Ago } from '../ui/indicators.tsx';
import { paths } from '../ui/location.ts';
import { StateBadge } from './states.tsx';

export function seriesTitle({ monitor, topic, owner }: SeriesId): string {
  return owner === null ? `“${monitor}” on ${topic}` : `“${monitor}” for ${owner} on ${topic}`;
}

export function SeriesItems({ series }: { series: readonly ListedSeries[] }): ReactNode {
  return (
    <ul className="items series">
      {series.map((each) => (
        <li key={paths.series(each)}>
          <span className="state">
            <StateBadge state={each.state} />
          </span>
          <div className="grow">
            <Link to={paths.series(each)}>{seriesTitle(each)}</Link>
            <div className="muted small">{each.summary}</div>
          </div>
          <div className="whose muted small">
            <span className="clipped">
              {each.kind} · {each.rule}
            </span>
            {each.state === 'failing' && <Ago time={each.since} />}
          </div>
        </li>
      ))}
    </ul>
  );
}
