import { Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { HistoryRequest } from '../../server/trials/schemas.ts';

const HOUR_MS = 3_600_000;
const CHOSEN = 'Between two times';
const AGES: Record<string, number | undefined> = {
  'The last hour': HOUR_MS,
  'The last 24 hours': 24 * HOUR_MS,
  'The last 7 days': 7 * 24 * HOUR_MS,
  'The last 30 days': 30 * 24 * HOUR_MS,
  'All records': undefined,
};

export type TimeRange = Pick<HistoryRequest, 'since' | 'until'>;

const timeOf = (local: string): number | undefined =>
  local ? new Date(local).getTime() : undefined;

export function HistoryForm({
  disabled,
  onTry,
}: {
  disabled: boolean;
  onTry: (range: TimeRange) => void;
}): ReactNode {
  const [choice, setChoice] = useState('The last 7 days');
  const [since, setSince] = useState('');
  const [until, setUntil] = useState('');

  function range(): TimeRange {
    if (choice === CHOSEN) return { since: timeOf(since), until: timeOf(until) };
    const age = AGES[choice];
    return { since: age && Date.now() - age };
  }

  return (
    <Group align="end" gap={12}>
      <NativeSelect
        label="Time range"
        data={[...Object.keys(AGES), CHOSEN]}
        value={choice}
        onChange={({ target }) => setChoice(target.value)}
      />
      {choice === CHOSEN && (
        <>
          <TextInput
            label="From"
            type="datetime-local"
            value={since}
            onChange={({ target }) => setSince(target.value)}
          />
          <TextInput
            label="Until"
            type="datetime-local"
            value={until}
            onChange={({ target }) => setUntil(target.value)}
          />
        </>
      )}
      <Button disabled={disabled} onClick={() => onTry(range())}>
        Try on history
      </Button>
    </Group>
  );
}
