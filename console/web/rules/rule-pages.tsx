import { Button } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { PartSchema, RuleDetail, RuleSummary } from '../../server/rules/schemas.ts';
import { useApi } from '../api/client.ts';
import { FailingMonitors } from '../monitors/failing-monitors.tsx';
import { revisionDifference } from '../quality/revisions.ts';
import { ExemptTable, SkippedTable } from '../quality/tables.tsx';
import { Card, Empty, Facts, Notice, Page } from '../ui/blocks.tsx';
import { NO_VALUE, plural } from '../ui/format.ts';
import { IconBook2, IconFlask } from '../ui/icons.ts';
import { Tags } from '../ui/indicators.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { paths, useLastPathSegment } from '../ui/location.ts';
import { Table, type Column } from '../ui/table.tsx';
import { withQuery } from '../ui/url.ts';
import { YamlCard } from '../ui/yaml-card.tsx';
import { ActionStatus, RuleActions } from './action-status.tsx';
import { ExemptionsTable } from './exemptions.tsx';

const TOPICS: Column<{ topics: string[] }> = {
  title: 'Topics',
  value: (row) => row.topics.join(' '),
  cell: (row) => <Tags names={row.topics} />,
};

function ownerSource({ owner }: RuleSummary): ReactNode {
  const { key, keys, header, expression, mapped, default: fallback = 'unknown' } = owner;
  const source = key ?? keys?.join(', ') ?? header ?? expression;
  if (source === undefined) return `Always ${fallback}`;
  let kind = 'field';
  if (keys) kind = 'first of';
  if (header) kind = 'header';
  if (expression) kind = 'expression';
  return (
    <>
      From the {kind} <code className="tag">{source}</code>
      {owner.ignoreCase && ', in any case'}
      {mapped !== undefined && `, with ${plural(mapped, 'name')} mapped`}, else {fallback}
    </>
  );
}

const KEY_FORMATS: Record<string, string> = {
  avro: 'Avro, by the schema that it names',
  protobuf: 'Protobuf, by the schema that it names',
};

function howWritten({ subject, inRule, message, format = '', ignore }: PartSchema): ReactNode {
  if (ignore) return 'Not read';
  if (subject !== undefined) {
    return (
      <>
        A version of the subject <code className="tag">{subject}</code>
      </>
    );
  }
  if (inRule === undefined) return KEY_FORMATS[format] ?? 'JSON, or by the schema that it names';
  return (
    <>
      {inRule}
      {message && (
        <>
          {' '}
          <code className="tag">{message}</code>
        </>
      )}
      , by the schema in the YAML below
    </>
  );
}

function whenAlerted({ alert }: RuleSummary): string {
  if (alert === undefined) return 'At the first violation';
  const percent = Number(((alert.above ?? 0) * 100).toPrecision(12));
  return `Above ${percent}% of an owner's records${alert.for ? `, for ${alert.for}` : ''}`;
}

function PlaygroundButton({ rule }: { rule?: string }): ReactNode {
  return (
    <Button
      component={Link}
      to={withQuery('/playground', { rule })}
      leftSection={<IconFlask size={16} aria-hidden />}
    >
      {rule ? 'Edit in the playground' : 'Try a new rule'}
    </Button>
  );
}

type Difference = ReturnType<typeof revisionDifference>;

function useRevisionDifference(): Difference {
  const proxies = useApi('/quality', { query: { window: '5m' } }).data?.proxies;
  return revisionDifference(proxies ?? [], useApi('/rules').data?.revision);
}

function RevisionNotice({ difference }: { difference: Difference }): ReactNode {
  if (!difference) return null;
  return (
    <Notice tone="warn" title={`${difference.title}.`}>
      {difference.detail} This page shows the auditor's.
    </Notice>
  );
}

export function RulesPage(): ReactNode {
  const query = useApi('/rules');
  const difference = useRevisionDifference();
  return (
    <Page
      title="Rules"
      about="What is in force. Rules change where they are kept: in Kubernetes, or in their files."
      actions={<PlaygroundButton />}
    >
      <Loaded query={query} what="The list of rules">
        {({ rules, policies, revision, reloadError }) => (
          <>
            {reloadError && (
              <Notice
                tone="bad"
                title="The latest rules do not load, so these earlier ones stay in force."
              >
                <pre>{reloadError}</pre>
              </Notice>
            )}
            <RevisionNotice difference={difference} />
            <Table
              title={difference?.everywhere ? "The auditor's rules" : 'Rules in force'}
              rows={rules}
              note={revision ? `revision ${revision}` : undefined}
              columns={[
                {
                  title: 'Rule',
                  value: (row) => row.name,
                  cell: ({ name }) => <Link to={paths.rule(name)}>{name}</Link>,
                },
                TOPICS,
                {
                  title: 'Action',
                  value: ({ action, checkActions = [] }) => [action, ...checkActions].join(' '),
                  cell: (row) => <RuleActions rule={row} />,
                },
                {
                  title: 'Owner',
                  value: ({ owner }) => Object.values(owner).join(' '),
                  cell: ownerSource,
                },
                { title: 'Dead letters', value: (row) => row.deadLetterTopic },
                { title: 'Checks', numeric: true, value: (row) => row.checks },
              ]}
              empty={
                <Empty
                  icon={IconBook2}
                  title={revision ? 'No rule is in force' : 'The auditor was given no rules'}
                >
                  {revision ? (
                    'Write one in the playground, and apply the YAML that it gives you.'
                  ) : (
                    <>
                      Start it with the same <code>--rules</code> as the proxy.
                    </>
                  )}
                </Empty>
              }
            />
            <ExemptionsTable rules={rules} />
            <Table
              title="Audit policies"
              rows={policies}
              columns={[
                { title: 'Policy', value: (row) => row.name },
                TOPICS,
                { title: 'Required groups', value: (row) => row.consumerGroups.join(', ') || null },
                { title: 'Ignored groups', value: (row) => row.ignoreGroups.join(', ') || null },
                { title: 'Deadline', cell: (row) => row.deadline },
              ]}
              empty={<Empty title="No audit policy is in force" />}
            />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function typeOf(field: RuleDetail['conditions'][number]): string {
  if (field.type === undefined) return 'whole record';
  const traits = [
    field.formats ? `${field.type} (${field.formats.join(' or ')})` : field.type,
    field.fromString && 'may be in a string',
    field.closed && 'closed',
    field.nullable && 'nullable',
    field.optional && 'optional',
  ];
  return traits.filter(Boolean).join(', ');
}

const CONDITIONS: Column<RuleDetail['conditions'][number]>[] = [
  { title: 'Name', value: (row) => row.name, cell: (row) => <strong>{row.name}</strong> },
  {
    title: 'Type',
    value: typeOf,
  },
  {
    title: 'Must hold',
    value: (row) => row.rule ?? null,
    cell: (row) =>
      row.rule ? (
        <code className="tag">{row.rule}</code>
      ) : (
        <span className="muted">{NO_VALUE}</span>
      ),
  },
  { title: 'Message', value: (row) => row.message ?? null },
];

function actionColumn(rule: RuleDetail): Column<RuleDetail['conditions'][number]> {
  return {
    title: 'Action',
    value: (row) => row.action ?? rule.action,
    cell: (row) => <ActionStatus action={row.action ?? rule.action} />,
  };
}

export function RulePage(): ReactNode {
  const name = useLastPathSegment();
  const query = useApi('/rules/{name}', { params: { name } });
  const quality = useApi('/quality');
  const difference = useRevisionDifference();
  const skipped = quality.data?.skippedChecks.filter(({ rule }) => rule === name) ?? [];
  const exempt = quality.data?.exempt.filter(({ rule }) => rule === name) ?? [];
  return (
    <Page
      title={name}
      parent={['Rules', '/rules']}
      actions={query.data && <PlaygroundButton rule={name} />}
    >
      <Loaded query={query} what="This rule">
        {(rule) => (
          <>
            <RevisionNotice difference={difference} />
            <FailingMonitors rule={name} />
            <Card title="Scope">
              <Facts
                facts={{
                  Topics: <Tags names={rule.topics} />,
                  ...(rule.schema && { Value: howWritten(rule.schema) }),
                  ...(rule.key && { Key: howWritten(rule.key) }),
                  ...(rule.when && { 'Only when': <code className="tag">{rule.when}</code> }),
                  ...(rule.root && { 'Paths start at': <code className="tag">{rule.root}</code> }),
                  Action: <RuleActions rule={rule} />,
                  Alert: whenAlerted(rule),
                  Owner: ownerSource(rule),
                  'Dead letters': rule.deadLetterTopic ? (
                    <Link to={paths.topic(rule.deadLetterTopic)}>{rule.deadLetterTopic}</Link>
                  ) : (
                    'None'
                  ),
                }}
              />
            </Card>
            <Table
              title="Checks"
              rows={rule.conditions}
              columns={[...CONDITIONS, rule.checkActions !== undefined && actionColumn(rule)]}
              empty={<Empty title="It has no checks" />}
            />
            <ExemptionsTable rules={[rule]} />
            <ExemptTable rows={exempt} window="1h" />
            <SkippedTable checks={skipped} window="1h" />
            <YamlCard title="YAML" yaml={rule.yaml} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
