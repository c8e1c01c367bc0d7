import { gatekeeperRule } from '@kafka-gatekeeper/crds';
import { expect } from 'vitest';
import { compileRule } from '../../src/engine/compile-rule.ts';
import { resource } from '../rules.ts';
import { LISTS } from './spellings.ts';

export const CASES = Number(process.env.DIFFERENTIAL_CASES ?? 20_000);
export const FIRST_SEED = Number(process.env.DIFFERENTIAL_SEED ?? 1);
const EXPRESSIONS_PER_RULE = Number(process.env.DIFFERENTIAL_EXPRESSIONS ?? 10);

export const compile = (spec, name) =>
  compileRule(gatekeeperRule.parse(resource(spec, name)), LISTS);

export function generateRule(generate, name) {
  const spec = generate.spec();
  const checks = Array.from({ length: EXPRESSIONS_PER_RULE }, (_, index) => ({
    name: `c${index}`,
    rule: generate.expression(),
  }));
  const refused = compile({ ...spec, checks }).problems.map(({ expression }) => expression);
  const { rule, problems } = compile(
    { ...spec, checks: checks.filter(({ rule }) => !refused.includes(rule)) },
    name,
  );
  expect(problems).toEqual([]);
  return rule;
}

export const outline = ({ owner, ruleOwners, leftOut, action, violations }, skipped) =>
  [
    owner,
    JSON.stringify([ruleOwners, leftOut]),
    action,
    ...[...skipped].map(([{ rule, check }, count]) => `${rule} ${check} skipped ${count}`),
    ...violations.map(
      (each) => `${each.rule} ${each.check} ${each.reason} ${each.owner} ${each.message}`,
    ),
  ].join('\n');
