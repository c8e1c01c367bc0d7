import { Button, Group, SegmentedControl, Textarea, TextInput } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { Trial, TrialResult } from '../../server/rules/schemas.ts';
import { send, useApi, type RequestError } from '../api/client.ts';
import { Card, Empty, Notice, Page } from '../ui/blocks.tsx';
import { Editor } from '../ui/editor.tsx';
import { errorAt, OtherError } from '../ui/forms.tsx';
import { IconFlask } from '../ui/icons.ts';
import { Loaded } from '../ui/loaded.tsx';
import { useParameter } from '../ui/location.ts';
import { parseSettings } from '../ui/settings-text.ts';
import { YamlCard } from '../ui/yaml-card.tsx';
import { EXAMPLE_RECORDS, EXAMPLE_RULE } from './playground-example.ts';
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
  return (
    <Page
      title="Playground"
      about="Try a rule with the proxy's own engine. Nothing here is stored or put in force."
    >
      {rule === undefined ? (
        <TrialForm rules={EXAMPLE_RULE} records={EXAMPLE_RECORDS} />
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
      {({ yaml }) => <TrialForm rules={yaml} records="" />}
    </Loaded>
  );
}

function TrialForm(start: Pick<Trial, 'rules' | 'records'>): ReactNode {
  const [form, setForm] = useState({
    ...start,
    input: 'json' as Input,
    topic: '',
    key: '',
    headers: '',
  });
  const trial = useMutation<TrialResult, RequestError, typeof form>({
    mutationFn: async ({ rules, records, input, topic, key, headers }) =>
      send('POST /playground', {
        body: {
          rules,
          records,
          input,
          topic,
          key: key || undefined,
          headers: parseSettings(headers, 'headers'),
        },
      }),
  });
  const field = (name: keyof typeof form): object => ({
    value: form[name],
    onChange: ({ target }: { target: { value: string } }) =>
      setForm({ ...form, [name]: target.value }),
    error: errorAt(trial.error, name),
    spellCheck: false,
  });
  const { data: result } = trial;
  return (
    <div className="columns">
      <form
        className="card card-body stack"
        onSubmit={(event) => {
          event.preventDefault();
          trial.mutate(form);
        }}
        onKeyDown={(event) =>
          event.key === 'Enter' && (event.ctrlKey || event.metaKey) && trial.mutate(form)
        }
      >
        <Editor label="Rule" rows={15} {...field('rules')} />
        <SegmentedControl
          aria-label="Input"
          size="xs"
          transitionDuration={0}
          style={{ alignSelf: 'start' }}
          data={INPUTS}
          value={form.input}
          onChange={(input) => setForm({ ...form, input })}
        />
        <Editor
          label="Records"
          description={recordsHelp(form.input)}
          rows={5}
          {...field('records')}
        />
        <Group grow align="start" gap={12}>
          <TextInput label="Topic" placeholder="The rule's first" {...field('topic')} />
          <TextInput label="Key" placeholder="None" {...field('key')} />
          <Textarea label="Headers" placeholder="name=value" autosize {...field('headers')} />
        </Group>
        <OtherError error={trial.error} fields={Object.keys(form)} />
        <Group justify="space-between">
          <span className="muted small">Ctrl+Enter checks too</span>
          <Button type="submit" loading={trial.isPending}>
            Check the records
          </Button>
        </Group>
      </form>
      <div className="stack" aria-live="polite" data-stale={trial.variables !== form}>
        {result && trial.variables !== form && (
          <Notice tone="info" title="This is from before your last edit." />
        )}
        {!result && (
          <Card title="Verdicts">
            <Empty icon={IconFlask} title="Nothing checked yet">
              Edit the rule, paste some records and check them. You then get the YAML to apply.
            </Empty>
          </Card>
        )}
        {result && <Findings result={result} />}
      </div>
    </div>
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
