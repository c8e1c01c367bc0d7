import { qualifiedName } from '@kafka-gatekeeper/crds';
import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import { detailOf, summaryOf } from './describe-rule.ts';
import { listsToLend } from './lent-lists.ts';
import { Playground } from './playground.ts';
import * as routes from './routes.ts';
import { SchemaAccess } from './schema-access.ts';
import { SchemaLender } from './schema-lender.ts';

export function addRuleHandlers(router: Router, { rules: live, schemas }: ClusterContext): void {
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
    return context.json(detailOf(rule), 200);
  });

  const playground = new Playground();
  const schemaLender = schemas && new SchemaLender(schemas);
  router.api(routes.runPlayground, async (context) => {
    const trial = context.req.valid('json');
    const inForce = live.current?.rules ?? [];
    const access = context.get('recordAccess');
    const lent = listsToLend(trial.rules, inForce, access);
    const lender = schemaLender?.forTrial(new SchemaAccess(inForce, access.seesAll));
    return context.json(await playground.run({ ...trial, lent }, lender), 200);
  });
}
