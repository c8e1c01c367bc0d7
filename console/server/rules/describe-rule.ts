/** Turns rules, and the exempt violations of a trial, into what the API shows. */
import { actionsOf, qualifiedName, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { exemptionsOf, type Violation } from '@kafka-gatekeeper/rules';
import { manifestOf } from './manifest.ts';
import type { ExemptViolation, PartSchema, RuleDetail, RuleSummary } from './schemas.ts';

function exemptionsIn({ spec }: GatekeeperRule): RuleSummary['exemptions'] {
  if (spec.exemptions === undefined) return undefined;
  return exemptionsOf(spec).map(({ owner, checks, until, reason }) => {
    return { owner, checks: checks && [...checks], until, ended: until <= Date.now(), reason };
  });
}

export function summaryOf(rule: GatekeeperRule): RuleSummary {
  const { metadata, spec } = rule;
  // The map may have thousands of names, and open pages ask for all rules every few seconds.
  const { map, ...owner } = spec.owner ?? {};
  const checkActions = actionsOf(spec).filter((action) => action !== spec.action);
  return {
    name: qualifiedName(metadata),
    topics: spec.topics,
    action: spec.action,
    checkActions: checkActions.length > 0 ? checkActions : undefined,
    exemptions: exemptionsIn(rule),
    alert: spec.alert,
    owner: { ...owner, mapped: map && Object.keys(map).length },
    deadLetterTopic: spec.deadLetter?.topic ?? null,
    checks: spec.fields.length + spec.checks.length,
  };
}

type PartSpec = GatekeeperRule['spec']['schema'] & GatekeeperRule['spec']['key'];

/** The text of a schema is left out, because the rule's YAML has it. */
function partSchemaOf(spec: NonNullable<PartSpec>): PartSchema {
  const { avro, protobuf, jsonSchema, ...rest } = spec;
  const inRule = (avro && 'Avro') ?? (protobuf && 'Protobuf') ?? (jsonSchema && 'JSON Schema');
  return { ...rest, inRule, message: protobuf?.message };
}

export function detailOf(rule: GatekeeperRule): RuleDetail {
  const { schema, key, when, root, fields, checks } = rule.spec;
  return {
    ...summaryOf(rule),
    schema: schema && partSchemaOf(schema),
    key: key && partSchemaOf(key),
    when,
    root,
    conditions: [...fields, ...checks],
    yaml: manifestOf(rule),
  };
}

export function shownExempt(exempt?: readonly Violation[]): ExemptViolation[] | undefined {
  return exempt?.map(({ rule, check, reason, message, exemptUntil }) => {
    return { rule, check, reason, message, until: exemptUntil! };
  });
}
