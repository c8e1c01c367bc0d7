import { Button, Group, SegmentedControl, Textarea, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useRef, useState, type ReactNode } from 'react';
import type { Trial, TrialResult } from '../../server/rules/schemas.ts';
import { send, useApi, type RequestError } from '../api/client.ts';
import { useRead } from '../api/use-read.ts';
import { NeedsGrant, ReadStatus } from '../records/read-status.tsx';
import { Card, Empty, Notice, Page } from '../ui/blocks.tsx';
import { Editor } from '../ui/editor.tsx';
import { errorAt, OtherError } from '../ui/forms.tsx';
import { IconFlask } from '../ui/icons.ts';
import { Loaded } from '../ui/loaded.tsx';
import { useParameter } from '../ui/location.ts';
import { parseSettings } from '../ui/settings-text.ts';
import { YamlCard } from '../ui/yaml-card.tsx';
import { HistoryForm, type TimeRange } from './history-form.tsx';
import { HistoryFindings } from './history-report.tsx';
import { EMPTY_DRAFT, useDraft, type Draft } from './playground-draft.ts';
import { EXAMPLE_RECORDS, EXAMPLE_RULE } from './playground-example.ts';
import { SuggestRule } from './suggest-rule.tsx';
import { TrialVerdicts } from './verdicts.tsx';

type Input = NonNullable<Trial['input']>;

const INPUTS: { value: Input; label: string }[] = [
  { value: 'json', label: 'JSON' },
  { value: 'base64', label: 'Base64' },
  { value: 'hex', label: 'Hex' },
];

function recordsHelp(input: Input): string {
  if (input === 'json')
    return 'One JSON object a line, up to 200. It stands for Avro and Protobuf too.';
  return `One value a line, up to 200. For a binary key or header, write ${input}: before it.`;
}

export function PlaygroundPage(): ReactNode {
  const rule = useParameter('rule');
  const topic = useParameter('topic');
  const start = topic ? { topic } : { rules: EXAMPLE_RULE, records: EXAMPLE_RECORDS };
  return (
    <Page
      title="Playground"
      about="Try a rule with the proxy's own engine. Nothing here is put in force, and only this tab keeps your edits."
    >
      {rule === undefined ? (
        <TrialForm key={topic} name={`topic ${topic ?? ''}`} start={start} />
      ) : (
        <FromRule key={rule} name={rule} />
      )}
    </Page>
  );
}

function FromRule({ name }: { name: string }): ReactNode {
  const query = useApi('/rules/{name}', { params: { name }, refreshMs: Infinity });
  return (
    <Loaded query={query} what="This rule" quiet>
      {({ yaml, topics }) => {
        const topic = topics.find((pattern) => !pattern.endsWith('*'));
        return <TrialForm name={`rule ${name}`} start={{ rules: yaml }} ruleTopic={topic} />;
      }}
    </Loaded>
  );
}

interface DraftFieldsProps {
  draft: Draft;
  edit: (changes: Partial<Draft>) => void;
  error: RequestError | null;
}

function DraftFields({ draft, edit, error }: DraftFieldsProps): ReactNode {
  const field = (fieldName: keyof Draft): object => ({
    value: draft[fieldName],
    onChange: ({ target }: { target: { value: string } }) => edit({ [fieldName]: target.value }),
    error: errorAt(error, fieldName),
    spellCheck: false,
  });
  return (
    <>
      <Editor label="Rule" rows={15} {...field('rules')} />
      <SegmentedControl
        aria-label="Input"
        size="xs"
        transitionDuration={0}
        style={{ alignSelf: 'start' }}
        data={INPUTS}
        value={draft.input}
        onChange={(input) => edit({ input })}
      />
      <Editor
        label="Records"
        description={recordsHelp(draft.input)}
        rows={5}
        {...field('records')}
      />
      <Group grow align="start" gap={12}>
        <TextInput label="Topic" placeholder="The rule's first" {...field('topic')} />
        <TextInput label="Key" placeholder="None" {...field('key')} />
        <Textarea label="Headers" placeholder="name=value" autosize {...field('headers')} />
      </Group>
      <OtherError error={error} fields={Object.keys(draft)} />
    </>
  );
}

async function checkPasted({ key, headers, ...rest }: Draft): Promise<TrialResult> {
  const body = { ...rest, key: key || undefined, headers: parseSettings(headers, 'headers') };
  return await send('POST /playground', { body });
}

interface TrialFormProps {
  /** Each name has a draft of its own. */
  name: string;
  start: Partial<Draft>;
  /** The topic to read if the form names none. */
  ruleTopic?: string;
}

function TrialForm({ name, start, ruleTopic = '' }: TrialFormProps): ReactNode {
  const { draft, isEdited, edit, startOver } = useDraft(name, { ...EMPTY_DRAFT, ...start });
  const trial = useMutation<TrialResult, RequestError, Draft>({ mutationFn: checkPasted });
  const topicToRead = draft.topic || ruleTopic;
  const history = useRead('/trials/history');
  /** The rule and topic of the trial on history, while that is the latest trial. */
  const [onHistory, setOnHistory] = useState<Pick<Draft, 'rules' | 'topic'>>();
  const results = useRef<HTMLDivElement>(null);

  function checkRecords(): void {
    history.cancel();
    setOnHistory(undefined);
    trial.mutate(draft);
  }

  function tryOnHistory(range: TimeRange): void {
    const tried = { rules: draft.rules, topic: draft.topic };
    trial.reset();
    setOnHistory(tried);
    // The button is at the foot of the form, from where the progress would be out of sight.
    results.current?.scrollIntoView({ block: 'start' });
    void history.start({ rules: draft.rules, topic: topicToRead, ...range });
  }

  const { data: result } = trial;
  const judged = Object.entries(onHistory ?? trial.variables ?? {});
  const isStale = judged.some(([part, value]) => draft[part as keyof Draft] !== value);
  return (
    <div className="columns">
      <div className="stack">
        <form
          className="card card-body stack"
          onSubmit={(event) => {
            event.preventDefault();
            checkRecords();
          }}
          onKeyDown={(event) =>
            event.key === 'Enter' && (event.ctrlKey || event.metaKey) && checkRecords()
          }
        >
          <DraftFields draft={draft} edit={edit} error={trial.error} />
          <Group gap={12}>
            <span className="muted small" style={{ flex: 1 }}>
              Ctrl+Enter checks too
            </span>
            {isEdited && (
              <Button variant="default" onClick={startOver}>
                Discard my edits
              </Button>
            )}
            <Button type="submit" loading={trial.isPending}>
              Check the records
            </Button>
          </Group>
        </form>
        <NeedsGrant>
          <Card title="From Kafka" note="Each read is logged">
            <div className="card-body stack">
              <SuggestRule topic={topicToRead} draft={draft} edit={edit} />
              <HistoryForm disabled={topicToRead === ''} onTry={tryOnHistory} />
            </div>
          </Card>
        </NeedsGrant>
      </div>
      <div
        ref={results}
        style={{ scrollMarginTop: 64 }}
        className="stack"
        aria-live="polite"
        data-stale={isStale}
      >
        {(result ?? history.result) && isStale && (
          <Notice tone="info" title="This is from before your last edit." />
        )}
        {!result && !onHistory && <NothingChecked />}
        {result && <Findings result={result} />}
        {onHistory && <ReadStatus read={history} />}
        {history.result && (
          <>
            <HistoryFindings report={history.result} />
            <YamlCard title="YAML to apply" yaml={history.result.yaml} />
          </>
        )}
      </div>
    </div>
  );
}

function NothingChecked(): ReactNode {
  return (
    <Card title="Verdicts">
      <Empty icon={IconFlask} title="Nothing checked yet">
        Edit the rule, paste some records and check them. You then get the YAML to apply.
      </Empty>
    </Card>
  );
}

function Findings({ result }: { result: TrialResult }): ReactNode {
  return (
    <>
      {result.problems.map((problem) => (
        <Notice key={problem} tone="bad" title="The rule does not load.">
          <pre>{problem}</pre>
        </Notice>
      ))}
      {result.warnings.length > 0 && (
        <Notice tone="warn" title="The rule does not fit its schema.">
          <pre>{result.warnings.join('\n')}</pre>
        </Notice>
      )}
      {result.notes.map((note) => (
        <Notice key={note} tone="info" title={note} />
      ))}
      {result.problems.length === 0 && (
        <>
          <TrialVerdicts result={result} />
          <YamlCard title="YAML to apply" yaml={result.yaml} />
        </>
      )}
    </>
  );
}
