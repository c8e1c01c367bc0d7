import { qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import { manifestOf } from './manifest.ts';
import { Playground } from './playground.ts';
import * as routes from './routes.ts';
import type { RuleSummary } from './schemas.ts';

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

export function addRuleHandlers(router: Router, { rules: live }: ClusterContext): void {
  router.api(routes.listRules, (context) => {
    const { revision = null, rules = [] } = live.current ?? {};
    const policies = live.policies.map(({ metadata, spec }) => {
      const { topics, consumerGroups, ignoreGroups, deadline } = spec;
      return { name: qualifiedName(metadata), topics, consumerGroups, ignoreGroups, deadline };
    });
    const { reloadError } = live.status();
    return context.json({ revision, reloadError, rules: rules.map(summaryOf), policies }, 200);
  });

  router.api(routes.getRule, (context) => {
    const { name } = context.req.valid('param');
    const rule = live.current?.rules.find(({ metadata }) => qualifiedName(metadata) === name);
    if (!rule) throw new HttpError(404, `no rule ${JSON.stringify(name)} is in force`);
    const conditions = [...rule.spec.fields, ...rule.spec.checks];
    return context.json({ ...summaryOf(rule), conditions, yaml: manifestOf(rule) }, 200);
  });

  const playground = new Playground();
  router.api(routes.runPlayground, async (context) =>
    context.json(await playground.run(context.req.valid('json')), 200),
  );
}
