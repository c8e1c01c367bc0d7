import type { SeriesId } from '@kafka-gatekeeper/monitors/view';
import { notifications } from '@mantine/notifications';
import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { ShownSeries } from '../../server/monitors/schemas.ts';
import { send, useApi } from '../api/client.ts';
import { AcknowledgeDialog } from '../audit/acknowledge-dialog.tsx';
import { Card, Facts, Notice, Page } from '../ui/blocks.tsx';
import { capitalised } from '../ui/format.ts';
import { AdminButton } from '../ui/forms.tsx';
import { Loaded, sinceText } from '../ui/loaded.tsx';
import { paths, useParameter, useSetParameters } from '../ui/location.ts';
import { OffsetsTable, Picture, WindowsTable } from './history.tsx';
import { KINDS } from './kinds.ts';
import { seriesTitle } from './series-items.tsx';
import { STATES } from './states.tsx';

export function SeriesPage(): ReactNode {
  const id = {
    rule: useParameter('rule') ?? '',
    monitor: useParameter('monitor') ?? '',
    topic: useParameter('topic') ?? '',
    owner: useParameter('owner'),
  };
  const query = useApi('/monitors/series', { query: id });
  const series = query.error?.status === 404 ? undefined : query.data;
  return (
    <Page
      title={series ? seriesTitle(series) : 'Monitor'}
      parent={['Monitors', '/monitors']}
      about={series && KINDS[series.kind].about}
      actions={
        series?.per === 'owner' &&
        series.owner !== null &&
        mayBeGone(series) && <AcknowledgeGone {...series} owner={series.owner} />
      }
    >
      <Loaded query={query} what="This series">
        {(loaded) => <Details series={loaded} />}
      </Loaded>
    </Page>
  );
}

/** Acknowledging drops an owner's history, so it is offered only where silence is the matter. */
function mayBeGone({ kind, seen }: ShownSeries): boolean {
  if (kind === 'volume' || kind === 'sum') return seen?.value === 0;
  return kind === 'freshness';
}

function Details({ series }: { series: ShownSeries }): ReactNode {
  const { rule, topic, kind, per, state, since, summary, expected, seen, alertOwner } = series;
  const { label, tone, meaning } = STATES[state];
  return (
    <>
      <Notice tone={tone} title={`${label}.`}>
        {/* A silence grows at each poll, and a screen reader should not say so each time. */}
        <span aria-live="off">{summary}</span>
        {meaning && <p className="muted">{meaning}</p>}
      </Notice>
      <Picture series={series} />
      <OffsetsTable series={series} />
      <Card title="Details">
        <Facts
          facts={{
            Expected: expected ? capitalised(expected.text) : undefined,
            Seen: seen ? capitalised(seen.text) : undefined,
            [`${label} since`]: sinceText(since),
            Monitor: `${capitalised(kind)}, ${per === 'owner' ? 'for each owner' : 'for the whole topic'}`,
            'Alerts go to': <Link to={paths.owner(alertOwner)}>{alertOwner}</Link>,
            Topic: <Link to={paths.topic(topic)}>{topic}</Link>,
            Rule: <Link to={paths.rule(rule)}>{rule}</Link>,
          }}
        />
      </Card>
      <WindowsTable series={series} />
    </>
  );
}

function AcknowledgeGone({ rule, monitor, topic, owner }: SeriesId & { owner: string }): ReactNode {
  const navigate = useNavigate();
  const setParameters = useSetParameters();
  const dialog = useParameter('dialog');
  const acknowledge = async (note: string): Promise<void> => {
    await send('POST /monitors/acknowledge-gone', { body: { rule, monitor, topic, owner, note } });
    notifications.show({ message: `${owner} is no longer expected on ${topic}.`, color: 'teal' });
    // This page's series no longer exists.
    await navigate('/monitors', { replace: true });
  };
  return (
    <>
      <AdminButton variant="default" onClick={() => setParameters({ dialog: 'gone' })}>
        Acknowledge as gone
      </AdminButton>
      {dialog === 'gone' && (
        <AcknowledgeDialog title={`Acknowledge ${owner} as gone`} onAcknowledge={acknowledge}>
          Do this if the owner has stopped for good. All monitors of {rule} forget it on {topic},
          with its history, and its alerts resolve. Its next record makes it expected again.
        </AcknowledgeDialog>
      )}
    </>
  );
}
