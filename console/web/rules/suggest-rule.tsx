import { Button } from '@mantine/core';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'react-router';
import { useApi } from '../api/client.ts';
import { useRead } from '../api/use-read.ts';
import { ReadStatus } from '../records/read-status.tsx';
import { Notice } from '../ui/blocks.tsx';
import { formatCount, plural } from '../ui/format.ts';
import { withQuery } from '../ui/url.ts';
import type { Draft } from './playground-draft.ts';

/** For a topic's page. It shows only if no rule in force applies to the topic. */
export function SuggestRuleLink({ topic }: { topic: string }): ReactNode {
  const patterns = useApi('/rules').data?.rules.flatMap(({ topics }) => topics);
  const matches = (pattern: string): boolean =>
    pattern.endsWith('*') ? topic.startsWith(pattern.slice(0, -1)) : pattern === topic;
  if (patterns === undefined || patterns.some(matches)) return null;
  // The wish is not in the URL, so that a link from elsewhere cannot start a logged read.
  return (
    <Button
      component={Link}
      to={withQuery('/playground', { topic })}
      state="suggest"
      variant="default"
    >
      Suggest a rule
    </Button>
  );
}

interface SuggestRuleProps {
  topic: string;
  draft: Draft;
  edit: (changes: Partial<Draft>) => void;
}

export function SuggestRule({ topic, draft, edit }: SuggestRuleProps): ReactNode {
  const read = useRead('/trials/suggestion');
  const [replaced, setReplaced] = useState('');
  const fillEditor = useEffectEvent((rules: string) => {
    setReplaced(draft.rules);
    edit({ rules });
  });
  const { result } = read;
  useEffect(() => {
    if (result) fillEditor(result.yaml);
  }, [result]);

  const suggest = (): void => void read.start({ topic });
  const isWanted = useLocation().state === 'suggest' && draft.rules === '';
  const onArrival = useEffectEvent(() => isWanted && suggest());
  useEffect(() => void onArrival(), []);

  return (
    <>
      <div className="row">
        <Button variant="default" disabled={topic === ''} onClick={suggest}>
          Suggest a rule
        </Button>
        <span className="muted small">
          {topic ? `From the newest records of ${topic}` : 'Name a topic first'}
        </span>
      </div>
      <ReadStatus read={read} />
      {result?.yaml === draft.rules && (
        <Notice
          tone="good"
          title={`The suggested rule passes ${formatCount(result.passed)} of ${plural(result.sampled, 'record')}.`}
        >
          {result.notes.join(' ')}{' '}
          {replaced !== '' && (
            <Button size="compact-xs" variant="default" onClick={() => edit({ rules: replaced })}>
              Bring back my rule
            </Button>
          )}
        </Notice>
      )}
    </>
  );
}
