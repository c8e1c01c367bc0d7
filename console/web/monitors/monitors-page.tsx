import type { MonitorState } from '@kafka-gatekeeper/monitors/view';
import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { SeriesList } from '../../server/monitors/schemas.ts';
import { useApi } from '../api/client.ts';
import { FilterChip } from '../quality/violations.tsx';
import { Card, Empty, Notice, Page } from '../ui/blocks.tsx';
import { formatCount, formatNames, plural } from '../ui/format.ts';
import { IconActivityHeartbeat, IconSearch } from '../ui/icons.ts';
import { Loaded } from '../ui/loaded.tsx';
import { urlWithParameters, useParameter, useSetParameters } from '../ui/location.ts';
import { keysOf, Pager, SearchBox, usePageNumber } from '../ui/table.tsx';
import { YamlCard } from '../ui/yaml-card.tsx';
import { EXAMPLE_MONITORS } from './example.ts';
import { SeriesItems } from './series-items.tsx';
import { STATES } from './states.tsx';

const TITLE = 'Series';
const PAGE_SIZE = 25;
const { searchKey, pageKey } = keysOf(TITLE);
const STATE_NAMES = Object.keys(STATES) as MonitorState[];

export function MonitorsPage(): ReactNode {
  const wantedState = useParameter('state');
  const state = STATE_NAMES.find((name) => name === wantedState);
  const query = useApi('/monitors', {
    query: {
      state,
      topic: useParameter('topic'),
      owner: useParameter('owner'),
      rule: useParameter('rule'),
      search: useParameter(searchKey),
      page: usePageNumber(pageKey),
      pageSize: PAGE_SIZE,
    },
    keepPrevious: true,
  });
  return (
    <Page title="Monitors" about="The errors that no single record shows, and whose they are.">
      <Loaded query={query} what="The list of monitors">
        {(list) =>
          list.declared === 0 && list.topics.length === 0 ? (
            <NoMonitors />
          ) : (
            <>
              <WithoutSeries monitors={list.withoutSeries} />
              {list.topics.length > 0 && <AllSeries list={list} state={state} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function NoMonitors(): ReactNode {
  return (
    <>
      <div className="card">
        <Empty icon={IconActivityHeartbeat} title="No rule has a monitor">
          A monitor tells an owner when a source goes quiet, a batch arrives twice or an amount is
          far too high. Add <code>monitors</code> to a rule, as below. The auditor runs them, so
          they never slow a producer.
        </Empty>
      </div>
      <YamlCard title="A rule with each kind of monitor" yaml={EXAMPLE_MONITORS} />
    </>
  );
}

function WithoutSeries({ monitors }: { monitors: SeriesList['withoutSeries'] }): ReactNode {
  if (monitors.length === 0) return null;
  const names = monitors.map(({ rule, monitor }) => `${monitor} of ${rule}`);
  return (
    <Notice
      tone="info"
      title={`${plural(names.length, 'monitor has', 'monitors have')} no series yet:`}
    >
      {formatNames(names)}. A series appears once the auditor has begun to read a topic of the rule.
      An owner's series appears with its first record.
    </Notice>
  );
}

interface ListProps {
  list: SeriesList;
  state: MonitorState | undefined;
}

function AllSeries({ list, state }: ListProps): ReactNode {
  const meaning = state && STATES[state].meaning;
  return (
    <>
      <StateTabs list={list} state={state} />
      {meaning && <p className="muted">{meaning}</p>}
      <Card
        title={TITLE}
        note={formatCount(list.total)}
        tools={
          <>
            <FilterChip name="rule" also={pageKey} />
            <FilterChip name="owner" also={pageKey} />
            <TopicSelect topics={list.topics} />
            <SearchBox title={TITLE} placeholder="Owner, monitor or rule" />
          </>
        }
      >
        {list.total > 0 ? (
          <SeriesItems series={list.series} />
        ) : (
          <Empty icon={IconSearch} title="No series matches" />
        )}
        <Pager
          of={TITLE}
          parameter={pageKey}
          page={list.page}
          size={PAGE_SIZE}
          total={list.total}
        />
      </Card>
    </>
  );
}

function StateTabs({ list: { counts }, state }: ListProps): ReactNode {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return (
    <nav className="tabs" aria-label="States">
      {[undefined, ...STATE_NAMES].map((name) => (
        <Link
          key={name ?? 'all'}
          to={urlWithParameters({ state: name, [pageKey]: undefined })}
          replace
          aria-current={name === state ? 'page' : undefined}
        >
          {name ? STATES[name].label : 'All'}{' '}
          <span className="aside">{formatCount(name ? counts[name] : all)}</span>
        </Link>
      ))}
    </nav>
  );
}

function TopicSelect({ topics }: { topics: readonly string[] }): ReactNode {
  const topic = useParameter('topic');
  const setParameters = useSetParameters();
  // A link may name a topic that has no series. It is listed, so that the filter can be seen.
  const choices = new Set(topic ? [...topics, topic] : topics);
  return (
    <NativeSelect
      size="xs"
      w={220}
      aria-label="Topic"
      data={[{ value: '', label: 'All topics' }, ...choices]}
      value={topic ?? ''}
      onChange={({ target }) =>
        setParameters({ topic: target.value || undefined, [pageKey]: undefined })
      }
    />
  );
}
