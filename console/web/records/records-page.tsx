import type { FoundRecord, SearchResult } from '@kafka-gatekeeper/jobs/find';
import { Button } from '@mantine/core';
import { useCallback, useEffect, useMemo, useState, type ReactNode } from 'react';
import { Link, useLocation, useNavigate } from 'react-router';
import { useRead } from '../api/use-read.ts';
import { Card, Empty, Page } from '../ui/blocks.tsx';
import { plural } from '../ui/format.ts';
import { IconSearch } from '../ui/icons.ts';
import { tracePath } from './paths.ts';
import { NeedsGrant, ReadStatus } from './read-status.tsx';
import { Bytes, formatTimestamp, Notes, StateBadge } from './record-parts.tsx';
import { SEARCH_FIELDS, SearchForm, searchIn } from './search-form.tsx';

const HEADINGS = ['Record', 'Time', 'State', 'Key', 'Value'];

function RecordRow({ topic, record }: { topic: string; record: FoundRecord }): ReactNode {
  const place = { partition: record.partition!, offset: record.offset! };
  return (
    <tr>
      <td className="nowrap">
        <Link to={tracePath(topic, place)}>
          Partition {place.partition}, offset {place.offset}
        </Link>
      </td>
      <td className="nowrap">{formatTimestamp(record.timestamp)}</td>
      <td>
        <StateBadge state={record.state} />
      </td>
      <td>
        <Bytes of={record.key} />
      </td>
      <td>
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
  // A note that only an earlier part has is a gap that the last part does not know of.
  const isCertain =
    last.exhaustive && parts.every(({ notes }) => notes.length === last.notes.length);
  const none = isCertain ? 'No record matches' : 'No match among the records that were searched';
  return (
    <Card title="Records" note={`${records.length} found in ${plural(tested, 'record')}`}>
      {records.length === 0 ? (
        <Empty icon={IconSearch} title={none} />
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
              {records.map((record) => (
                <RecordRow
                  key={`${record.partition}/${record.offset}`}
                  topic={topic}
                  record={record}
                />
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
