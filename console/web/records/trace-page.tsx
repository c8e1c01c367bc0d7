import type {
  GroupVerdict,
  GroupVerdicts,
  Reached,
  RecordStory,
} from '@kafka-gatekeeper/jobs/find';
import {
  describeReach,
  STATE_MEANINGS,
  VERDICT_MEANINGS,
  violationMessage,
  whyUnmarked,
} from '@kafka-gatekeeper/jobs/find/meanings';
import { Button } from '@mantine/core';
import { useEffect, useMemo, type ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { RecordPlace } from '../../server/records/schemas.ts';
import { useRead } from '../api/use-read.ts';
import { VERDICT_MEANINGS as AUDIT_VERDICTS, verdictLabel } from '../audit/verdicts.tsx';
import { Card, Empty, Facts, Notice, Page } from '../ui/blocks.tsx';
import { capitalised, formatMoment } from '../ui/format.ts';
import { StatusBadge, ViolationText, type Tone } from '../ui/indicators.tsx';
import { paths } from '../ui/location.ts';
import { Table } from '../ui/table.tsx';
import { recordsPath, tracePath } from './paths.ts';
import { NeedsGrant, ReadStatus } from './read-status.tsx';
import { Bytes, formatTimestamp, Notes, StateBadge } from './record-parts.tsx';

interface Place {
  partition: number;
  offset: number;
}

const REACHED_TONES: Record<Reached, Tone> = {
  yes: 'good',
  no: 'warn',
  pending: 'info',
  unknown: 'info',
};

function toneOf(verdict: GroupVerdict): Tone {
  const tones: Partial<Record<string, [Tone, string]>> = AUDIT_VERDICTS;
  return (
    tones[verdict]?.[0] ?? (verdict === 'withheld' || verdict === 'refused' ? 'warn' : 'neutral')
  );
}

function Verdicts({ title, of }: { title: string; of: GroupVerdicts }): ReactNode {
  return (
    <Table
      title={title}
      rows={Object.entries(of.groups)}
      columns={[
        {
          title: 'Group',
          value: ([group]) => group,
          cell: ([group]) => <Link to={paths.group(group)}>{group}</Link>,
        },
        {
          title: 'Verdict',
          value: ([, verdict]) => verdict,
          cell: ([, verdict]) => (
            <StatusBadge tone={toneOf(verdict)}>{capitalised(verdictLabel(verdict))}</StatusBadge>
          ),
        },
        {
          title: 'Meaning',
          cell: ([group, verdict]) => (
            <>
              {capitalised(VERDICT_MEANINGS[verdict])}
              {Object.hasOwn(of.reasons, group) && (
                <div className="muted small">{of.reasons[group]}</div>
              )}
            </>
          ),
        },
      ]}
      empty={<Empty title="The audit has no group for this partition" />}
    />
  );
}

function Violations({ of }: { of: NonNullable<RecordStory['today']> }): ReactNode {
  const { violations, omitted, unchecked } = of;
  if (violations.length === 0 && !unchecked) return 'None';
  return (
    <>
      {violations.map(({ rule, check, ...cause }, index) => (
        <div key={index}>
          <ViolationText check={check} message={violationMessage(cause)} />{' '}
          <span className="muted">({rule})</span>
        </div>
      ))}
      {omitted ? <div className="muted">And {omitted} more</div> : null}
      {unchecked && <div>It could not be checked: {unchecked}</div>}
    </>
  );
}

function PlaceLink({ topic, place }: { topic: string; place: Place }): ReactNode {
  return (
    <Link to={tracePath(topic, place)}>
      Partition {place.partition}, offset {place.offset}
    </Link>
  );
}

function Original({
  topic,
  of,
}: {
  topic: string;
  of: NonNullable<RecordStory['original']>;
}): ReactNode {
  const { partition, offset } = of;
  if (partition === undefined || typeof offset !== 'number') return 'A dead letter';
  return <PlaceLink topic={topic} place={{ partition, offset }} />;
}

function fateText({ kind, time, by, reason }: NonNullable<RecordStory['fate']>): string {
  const words = [capitalised(kind), time && `on ${formatMoment(time)}`, by && `by ${by}`];
  return words.filter(Boolean).join(' ') + (reason ? `: ${reason}` : '');
}

function Story({ topic, story }: { topic: string; story: RecordStory }): ReactNode {
  const { state = 'stored', marks, today, fate, copy, original, letter, headers } = story;
  const waiting =
    state === 'withheld' || state === 'refused' ? 'No replay of it is known' : undefined;
  const headerLines = headers.map(({ key, value }, index) => (
    <div key={index}>
      <strong className="wrap">{key}</strong>: <Bytes of={value} />
    </div>
  ));
  return (
    <>
      {describeReach(story).map(({ answer, sentence }) => (
        <Notice key={answer} tone={REACHED_TONES[answer]} title={sentence} />
      ))}
      <Card title="What happened">
        <Facts
          facts={{
            Topic: <Link to={paths.topic(topic)}>{topic}</Link>,
            Time: formatTimestamp(story.timestamp),
            State: (
              <>
                <StateBadge state={state} /> {capitalised(STATE_MEANINGS[state])}
              </>
            ),
            Owner: marks?.owner ?? today?.owner,
            'Violations when written': marks ? <Violations of={marks} /> : whyUnmarked(story),
            "Violations of today's rules": today && <Violations of={today} />,
            'Dead letter':
              letter &&
              `In ${letter.topic}, partition ${letter.partition}, offset ${letter.offset}`,
            Fate: fate ? fateText(fate) : waiting,
            'Replayed to': copy && <PlaceLink topic={topic} place={copy} />,
            [original?.repaired ? 'Repaired copy of' : 'Replayed copy of']: original && (
              <Original topic={topic} of={original} />
            ),
          }}
        />
      </Card>
      <Verdicts title="Consumer groups" of={story} />
      {copy && <Verdicts title="Consumer groups of the replayed copy" of={copy} />}
      <Card title="Contents">
        <Facts
          facts={{
            Key: <Bytes of={story.key} />,
            Headers: headers.length > 0 ? headerLines : undefined,
            Value: <Bytes of={story.value} block />,
          }}
        />
      </Card>
    </>
  );
}

function Trace({ place }: { place: RecordPlace }): ReactNode {
  const read = useRead('/records/trace');
  const { start, result, status } = read;
  useEffect(() => void start(place), [start, place]);
  return (
    <>
      <ReadStatus read={read} />
      <Notes notes={result?.notes ?? []} />
      {result?.story && <Story topic={place.topic} story={result.story} />}
      {result && !result.story && (
        <div className="card">
          <Empty title="There is no record to show">
            There is no such record, it has expired, or it is not yours to read.
          </Empty>
        </div>
      )}
      {status !== 'running' && (
        <div className="row">
          <Button variant="default" onClick={() => void start(place)}>
            Trace again
          </Button>
        </div>
      )}
    </>
  );
}

export function TracePage(): ReactNode {
  const { topic = '', partition, offset, letterId } = useParams();
  const place = useMemo(
    () =>
      letterId
        ? { topic, letterId }
        : { topic, partition: Number(partition), offset: Number(offset) },
    [topic, partition, offset, letterId],
  );
  return (
    <Page
      title={letterId ? 'Dead letter' : `Partition ${partition}, offset ${offset}`}
      parent={[`Records of ${topic}`, recordsPath(topic)]}
    >
      <NeedsGrant>
        <Trace place={place} />
      </NeedsGrant>
    </Page>
  );
}
