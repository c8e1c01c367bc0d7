import type { FoundRecord, SearchResult } from '@kafka-gatekeeper/jobs/find';
import { Button } from '@mantine/core';
import { useCallback, useEffect, useMemo, useState, type ReactNode } from 'react';
import { Link, useLocation, useNavigate } from 'react-router';
import { useRead } from '../api/use-read.ts';
import { Card, Empty, Page } from '../ui/blocks.tsx';
import { formatCount } from '../ui/format.ts';
import { IconSearch } from '../ui/icons.ts';
import { letterTracePath, tracePath } from './paths.ts';
import { NeedsGrant, ReadStatus } from './read-status.tsx';
import { Bytes, formatTimestamp, Notes, StateBadge } from './record-parts.tsx';
import { SEARCH_FIELDS, SearchForm, searchIn } from './search-form.tsx';

const HEADINGS = ['Record', 'Time', 'State', 'Key', 'Value'];

function RecordRow({ topic, record }: { topic: string; record: FoundRecord }): ReactNode {
  const { partition, offset, letter } = record;
  const path = letter
    ? letterTracePath(topic, letter.id)
    : tracePath(topic, { partition: partition!, offset: offset! });
  return (
    <tr>
      <td className="nowrap">
        <Link to={path}>
          Partition {partition}, {offset === null ? 'no offset' : `offset ${offset}`}
        </Link>
      </td>
      <td className="nowrap">{formatTimestamp(record.timestamp)}</td>
      <td>
        <StateBadge state={record.state} />
      </td>
      <td style={{ minWidth: 120 }}>
        <Bytes of={record.key} />
      </td>
      <td style={{ minWidth: 340 }}>
        <Bytes of={record.value} />
      </td>
    </tr>
  );
}

/** Each of `parts` is the answer to one request, and goes on where the one before it stopped. */
function Found({ topic, parts }: { topic: string; parts: SearchResult[] }): ReactNode {
  const records = parts.flatMap((part) => part.records);
  const tested = parts.reduce((sum, part) => sum + part.tested, 0);
  const last = parts.at(-1)!;
  // The last part's `exhaustive` does not cover a gap that only an earlier part noted.
  const isCertain =
    last.exhaustive && parts.every(({ notes }) => notes.every((note) => last.notes.includes(note)));
  const none = isCertain ? 'No record matches' : 'No match among the records that were searched';
  return (
    <Card title="Records" note={`${records.length} found, ${formatCount(tested)} searched`}>
      {records.length === 0 ? (
        <Empty icon={IconSearch} title={none}>
          {last.cursor !== undefined &&
            'The search stopped before the end, so there may still be one.'}
        </Empty>
      ) : (
        <div className="scroll">
          <table aria-label="Records">
            <thead>
              <tr>
                {HEADINGS.map((heading) => (
                  <th key={heading} scope="col">
                    {heading}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {records.map((record, index) => (
                <RecordRow key={index} topic={topic} record={record} />
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Card>
  );
}

function RecordSearch({ query }: { query: string }): ReactNode {
  const navigate = useNavigate();
  const search = useMemo(() => searchIn(query), [query]);
  const read = useRead('/records/search');
  const { start } = read;
  const [parts, setParts] = useState<SearchResult[]>([]);

  const readOn = useCallback(
    async (earlier: SearchResult[]): Promise<void> => {
      setParts(earlier);
      const part = search && (await start({ ...search, cursor: earlier.at(-1)?.cursor }));
      if (part) setParts([...earlier, part]);
    },
    [search, start],
  );
  useEffect(() => void readOn([]), [readOn]);

  const last = parts.at(-1);
  return (
    <>
      <SearchForm
        search={search}
        error={read.error}
        onSearch={(next) => void (next === query ? readOn([]) : navigate(next))}
      />
      {search && last && <Found topic={search.topic} parts={parts} />}
      <Notes notes={parts.flatMap(({ notes }) => notes)} />
      <ReadStatus read={read} fields={SEARCH_FIELDS} />
      {last?.cursor !== undefined && (
        <div className="row">
          <Button variant="default" onClick={() => read.status !== 'running' && void readOn(parts)}>
            {last.stoppedBy === 'matches' ? 'Show more' : 'Search further'}
          </Button>
        </div>
      )}
    </>
  );
}

export function RecordsPage(): ReactNode {
  const { search } = useLocation();
  return (
    <Page
      title="Records"
      about="Browse or search a topic, and follow a record to its consumers. Every read is logged."
    >
      <NeedsGrant>
        <RecordSearch key={search} query={search} />
      </NeedsGrant>
    </Page>
  );
}
