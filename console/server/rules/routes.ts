import { createRoute, z } from '@hono/zod-openapi';
import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { LiveRules } from '@kafka-gatekeeper/rules/live';
import { manifestOf } from './manifest.ts';
import { Playground } from './playground.ts';
import { ruleDetail, ruleList, trial, trialResult, type RuleSummary } from './schemas.ts';
import { HttpError } from '../http/http-error.ts';
import { json, jsonBody, notFound, refused, type Api } from '../http/route.ts';
import { errorBody } from '../http/schemas.ts';

const tags = ['Rules'];

const listRoute = createRoute({
  method: 'get',
  path: '/rules',
  tags,
  summary: 'The rules and audit policies in force',
  responses: { 200: json('As the auditor has loaded them', ruleList) },
});

const detailRoute = createRoute({
  method: 'get',
  path: '/rules/{name}',
  tags,
  summary: 'One rule, with its checks',
  request: { params: z.object({ name: z.string().describe('namespace/name, percent-encoded.') }) },
  responses: { 200: json('The rule', ruleDetail), ...notFound },
});

const playgroundRoute = createRoute({
  method: 'post',
  path: '/playground',
  tags,
  summary: 'Try rules on records. It changes nothing',
  request: { body: jsonBody(trial) },
  responses: {
    200: json('The verdicts, or what is wrong with the rules', trialResult),
    422: json('The trial ran out of time or memory', errorBody),
    429: json('Other trials are running', errorBody),
    ...refused,
  },
});

function summaryOf({ metadata, spec }: GatekeeperRule): RuleSummary {
  return {
    name: qualifiedName(metadata),
    topics: spec.topics,
    action: spec.action,
    owner: spec.owner ?? {},
    deadLetterTopic: spec.deadLetter?.topic ?? null,
    checks: spec.fields.length + spec.checks.length,
  };
}

export function addRuleRoutes(api: Api, live: LiveRules): void {
  api.openapi(listRoute, (context) => {
    const { revision = null, rules = [] } = live.current ?? {};
    const policies = live.policies.map(({ metadata, spec }) => {
      const { topics, consumerGroups, ignoreGroups, deadline } = spec;
      return { name: qualifiedName(metadata), topics, consumerGroups, ignoreGroups, deadline };
    });
    const { reloadError } = live.status();
    return context.json({ revision, reloadError, rules: rules.map(summaryOf), policies }, 200);
  });

  api.openapi(detailRoute, (context) => {
    const { name } = context.req.valid('param');
    const rule = live.current?.rules.find(({ metadata }) => qualifiedName(metadata) === name);
    if (!rule) throw new HttpError(404, `no rule ${JSON.stringify(name)} is in force`);
    const conditions = [...rule.spec.fields, ...rule.spec.checks];
    return context.json({ ...summaryOf(rule), conditions, yaml: manifestOf(rule) }, 200);
  });

  const playground = new Playground();
  api.openapi(playgroundRoute, async (context) =>
    context.json(await playground.run(context.req.valid('json')), 200),
  );
}
