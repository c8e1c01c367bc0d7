import { Box, Button, CopyButton, Group as Row } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { LetterList } from '../../server/letters/schemas.ts';
import { letterTracePath, tracePath } from '../records/paths.ts';
import { Card, Empty, Notice } from '../ui/blocks.tsx';
import { capitalised, formatCount, formatMoment, NO_VALUE } from '../ui/format.ts';
import { IconCheck, IconCopy } from '../ui/icons.ts';
import { StatusBadge, Tags, type Tone } from '../ui/indicators.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { withQuery } from '../ui/url.ts';
import { commandsFor } from './commands.ts';

type Letter = LetterList['letters'][number];
type Group = LetterList['groups'][number];

const TONES: Partial<Record<Letter['fate'], Tone>> = {
  waiting: 'warn',
  replayed: 'good',
  repaired: 'good',
};
const COUNTED = ['waiting', 'replayed', 'repaired', 'discarded'] as const;

function RecordLink({ id, topic, partition, offset }: Letter): ReactNode {
  const path =
    offset === null ? letterTracePath(topic, id) : tracePath(topic, { partition, offset });
  return (
    <Link to={path} className="nowrap">
      Partition {partition}, {offset === null ? 'no offset' : `offset ${offset}`}
    </Link>
  );
}

function FateCell(letter: Letter): ReactNode {
  const { fate, decidedAt, by, reason, copy } = letter;
  const details = [by && `by ${by}`, decidedAt && formatMoment(decidedAt), reason];
  return (
    <Box miw={200}>
      <StatusBadge tone={TONES[fate] ?? 'neutral'}>{capitalised(fate)}</StatusBadge>
      {copy && (
        <div>
          to <RecordLink {...letter} {...copy} />
        </div>
      )}
      <div className="muted">{details.filter(Boolean).join(' · ')}</div>
    </Box>
  );
}

const checksOf = ({ violations }: Letter): string[] => [
  ...new Set(violations.map(({ check }) => check)),
];

const LETTER_COLUMNS: Column<Letter>[] = [
  { title: 'Record', value: (row) => row.offset, cell: (row) => <RecordLink {...row} /> },
  {
    title: 'Key',
    value: (row) => row.key ?? null,
    cell: ({ key }) =>
      key === undefined ? (
        NO_VALUE
      ) : (
        <Box
          component="code"
          display="block"
          miw={100}
          maw={240}
          style={{ overflowWrap: 'anywhere' }}
        >
          {key}
        </Box>
      ),
  },
  {
    title: 'Time',
    value: (row) => row.timestamp,
    cell: (row) => <span className="nowrap">{formatMoment(row.timestamp)}</span>,
  },
  { title: 'Owner', value: (row) => row.owner },
  {
    title: 'Checks',
    value: (row) => checksOf(row).join(' '),
    cell: (row) => <Tags names={checksOf(row)} />,
  },
  { title: 'Fate', value: (row) => row.fate, cell: (row) => <FateCell {...row} /> },
  { title: 'Id', value: (row) => row.id, cell: (row) => <code>{row.id}</code> },
];

function groupColumns(topic: string): Column<Group>[] {
  const link = (text: string, owner: string, check?: string): ReactNode => (
    <Link to={withQuery('/dead-letters', { topic, owner, check })}>{text}</Link>
  );
  return [
    { title: 'Owner', value: (row) => row.owner, cell: ({ owner }) => link(owner, owner) },
    {
      title: 'Check',
      value: (row) => row.check,
      cell: ({ owner, check }) => (check === null ? NO_VALUE : link(check, owner, check)),
    },
    ...COUNTED.map((fate) => ({
      title: capitalised(fate),
      value: (row: Group) => row.fates[fate] ?? 0,
      numeric: true,
    })),
    { title: 'All', value: (row) => row.total, numeric: true },
  ];
}

function Commands({ list }: { list: LetterList }): ReactNode {
  return (
    <Card title="Commands">
      <div className="card-body stack">
        <p className="muted">
          Set <code>BOOTSTRAP</code> to Kafka's address
          {list.usesRegistry && (
            <>
              , and <code>REGISTRY</code> to the schema registry's
            </>
          )}
          . Put the gateway's rules in <code>rules.yaml</code>. Leave out <code>--dry-run</code>{' '}
          once the preview is right.
        </p>
        {Object.entries(commandsFor(list)).map(([title, command]) => (
          <div key={title}>
            <Row justify="space-between" mb={6}>
              <strong>{title}</strong>
              {/* Browsers offer the clipboard only on HTTPS and localhost. */}
              {isSecureContext && (
                <CopyButton value={command}>
                  {({ copied, copy }) => (
                    <Button
                      size="xs"
                      variant="default"
                      aria-label={`Copy: ${title}`}
                      onClick={copy}
                      leftSection={copied ? <IconCheck size={14} /> : <IconCopy size={14} />}
                    >
                      {copied ? 'Copied' : 'Copy'}
                    </Button>
                  )}
                </CopyButton>
              )}
            </Row>
            <pre>{command}</pre>
          </div>
        ))}
      </div>
    </Card>
  );
}

export function Letters({ list }: { list: LetterList }): ReactNode {
  const { query, total, groups, letters, problems, notes, narrowed } = list;
  const picked = [query.owner, query.check].filter((part) => part !== undefined);
  const shown =
    letters.length < total
      ? `The first ${formatCount(letters.length)} of ${formatCount(total)}`
      : undefined;
  return (
    <>
      {problems.map((problem) => (
        <Notice key={problem} tone="warn" title={problem} />
      ))}
      {notes.map((note) => (
        <Notice key={note} tone="info" title={note} />
      ))}
      {narrowed && (
        <Notice tone="info" title="You see only your own letters.">
          Choose an owner before you copy a command, or it acts on everyone's.
        </Notice>
      )}
      {picked.length > 0 && (
        <Notice tone="info" title={`Only ${picked.join(', ')}.`}>
          <Link to={withQuery('/dead-letters', { topic: query.topic })}>Show all</Link>
        </Notice>
      )}
      <Table
        title="By owner and check"
        rows={groups}
        columns={groupColumns(query.topic)}
        empty={<Empty title="No letters were found" />}
      />
      {total > 0 && (
        <Table title="Letters" note={shown} rows={letters} columns={LETTER_COLUMNS} empty={null} />
      )}
      {groups.some(({ fates }) => fates.waiting) && <Commands list={list} />}
    </>
  );
}
