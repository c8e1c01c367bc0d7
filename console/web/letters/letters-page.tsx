import { Autocomplete, Button } from '@mantine/core';
import { useEffect, useState, type ReactNode } from 'react';
import { useApi } from '../api/client.ts';
import { useRead } from '../api/use-read.ts';
import { NeedsGrant, ReadStatus } from '../records/read-status.tsx';
import { Empty, Page } from '../ui/blocks.tsx';
import { errorAt } from '../ui/forms.tsx';
import { useParameter, useSetParameters } from '../ui/location.ts';
import { Letters } from './letters.tsx';

function TopicLetters({ topic }: { topic: string | undefined }): ReactNode {
  const owner = useParameter('owner');
  const check = useParameter('check');
  const setParameters = useSetParameters();
  const [typed, setTyped] = useState(topic ?? '');
  const rules = useApi('/rules').data?.rules ?? [];
  const topics = new Set(
    rules.flatMap((rule) => rule.topics).filter((name) => !name.includes('*')),
  );
  const read = useRead('/dead-letters');
  const { start } = read;
  useEffect(() => {
    if (topic) void start({ topic, owner, check });
  }, [start, topic, owner, check]);

  function show(): void {
    const wanted = typed.trim();
    if (wanted === topic) void start({ topic, owner, check });
    else setParameters({ topic: wanted, owner: undefined, check: undefined });
  }

  return (
    <>
      <form
        className="card card-body row"
        onSubmit={(event) => {
          event.preventDefault();
          show();
        }}
      >
        <Autocomplete
          aria-label="Topic"
          placeholder="The topic that the records were sent to"
          required
          flex={1}
          miw={200}
          data={[...topics]}
          value={typed}
          onChange={setTyped}
          error={errorAt(read.error, 'topic')}
        />
        <Button type="submit">Show letters</Button>
      </form>
      <ReadStatus read={read} fields={['topic']} />
      {topic && read.result && <Letters list={read.result} />}
      {!topic && (
        <div className="card">
          <Empty title="Choose a topic">Reading its letters is logged under your name.</Empty>
        </div>
      )}
    </>
  );
}

export function LettersPage(): ReactNode {
  const topic = useParameter('topic');
  return (
    <Page
      title="Dead letters"
      about="The records that the gateway withheld or refused, and what became of each."
    >
      <NeedsGrant>
        <TopicLetters key={topic} topic={topic} />
      </NeedsGrant>
    </Page>
  );
}
