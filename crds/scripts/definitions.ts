/** The two CustomResourceDefinitions, and the files that hold them. */
import { stringify } from 'yaml';
import { z } from 'zod';
import {
  auditPolicy,
  auditPolicyStatus,
  gatekeeperRule,
  gatekeeperRuleStatus,
  GROUP,
  KEY_OR_HEADER,
  MAX_LISTS,
  MONITOR_KINDS,
  ONE_OWNER_SOURCE,
  SCHEMA_SOURCES,
  VERSION,
} from '../src/index.ts';
import {
  addKeywords,
  addValidation,
  type OpenApiSchema,
  structuralSchema,
} from './structural-schema.ts';

// The default status. It stays on a resource that no operator reconciles, as when spec.gateway is
// misspelled.
const DEFAULT_STATUS = {
  observedGeneration: -1,
  conditions: [
    {
      type: 'Ready',
      status: 'Unknown',
      reason: 'WaitingForOperator',
      message: 'No operator has seen this yet. If that lasts, check spec.gateway and the operator.',
      lastTransitionTime: '1970-01-01T00:00:00Z',
    },
  ],
};

const uniqueBy = (key: string): OpenApiSchema => ({
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': [key],
});

/** Writes the CEL expression that counts how many of an object's keys are set. */
function countOf(...keys: string[]): string {
  return keys.map((key) => `(has(self.${key}) ? 1 : 0)`).join(' + ');
}

function rootSchema(description: string, spec: z.ZodType, status: z.ZodType): OpenApiSchema {
  const root = structuralSchema(
    z.object({ spec, status: status.optional().describe('What the operator has observed.') }),
  );
  addKeywords(root, 'status', { default: DEFAULT_STATUS });
  return { description, ...root };
}

function ruleSchema(): OpenApiSchema {
  const root = rootSchema(
    'Checks the records that are produced to some Kafka topics, and names the owner of each bad one.',
    gatekeeperRule.shape.spec,
    gatekeeperRuleStatus,
  );
  const validate = (path: string, rule: string, message: string): void =>
    addValidation(root, path, { rule, message });
  for (const list of ['fields', 'checks', 'monitors'])
    addKeywords(root, `spec.${list}`, uniqueBy('name'));
  validate('spec.owner', `${countOf('key', 'header')} <= 1`, KEY_OR_HEADER);
  validate(
    'spec.owner',
    `(has(self.key) || has(self.header) ? 1 : 0) + ${countOf('keys', 'expression')} <= 1`,
    ONE_OWNER_SOURCE,
  );
  // The API server multiplies a validation's cost by the most entries that its map may have.
  addKeywords(root, 'spec.lists', { maxProperties: MAX_LISTS });
  for (const [path, keys] of [
    ['spec.lists.*', ['values', 'file', 'configMap']],
    ['spec.monitors.*', MONITOR_KINDS],
  ] as const) {
    validate(path, `${countOf(...keys)} == 1`, `set one of ${keys.join(', ')}`);
  }
  const sources = SCHEMA_SOURCES.join(', ');
  validate('spec.key', `${countOf(...SCHEMA_SOURCES)} <= 1`, `set at most one of ${sources}`);
  validate(
    'spec.schema',
    `${countOf(...SCHEMA_SOURCES)} + (has(self.ignore) && self.ignore ? 1 : 0) <= 1`,
    `set at most one of ${sources}, ignore`,
  );
  // Server-side apply would otherwise merge the keywords that two tools have applied.
  for (const part of ['schema', 'key'])
    addKeywords(root, `spec.${part}.jsonSchema`, { 'x-kubernetes-map-type': 'atomic' });
  validate(
    'spec.deadLetter.topic',
    "!self.startsWith('__') && !self.startsWith('kafka-gatekeeper.')",
    'dead letters cannot go to an internal topic',
  );
  validate(
    'spec',
    "!has(self.deadLetter) || !self.topics.exists(t, t.endsWith('*') ? self.deadLetter.topic.startsWith(t.substring(0, size(t) - 1)) : t == self.deadLetter.topic)",
    'deadLetter.topic cannot be one of the topics that this rule checks',
  );
  return root;
}

function policySchema(): OpenApiSchema {
  const root = rootSchema(
    'Audits that every record of some Kafka topics reaches every consumer group.',
    auditPolicy.shape.spec,
    auditPolicyStatus,
  );
  addKeywords(root, 'spec.fetchedBy', uniqueBy('group'));
  return root;
}

const column = (name: string, jsonPath: string, type = 'string', priority?: number): object => ({
  name,
  type,
  jsonPath,
  priority,
});

interface Names {
  kind: string;
  plural: string;
  shortNames: string[];
}

function definition(names: Names, schema: OpenApiSchema, columns: object[]): object {
  const ready = '.status.conditions[?(@.type=="Ready")]';
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${names.plural}.${GROUP}` },
    spec: {
      group: GROUP,
      scope: 'Namespaced',
      names: { ...names, singular: names.kind.toLowerCase(), categories: ['kafka-gatekeeper'] },
      versions: [
        {
          name: VERSION,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: [
            column('Topics', '.spec.topics'),
            ...columns,
            column('Ready', `${ready}.status`),
            column('Reason', `${ready}.reason`),
            column('Age', '.metadata.creationTimestamp', 'date'),
            column('Gateway', '.spec.gateway', 'string', 1),
            column('Bootstrap', '.status.bootstrapServer', 'string', 1),
            column('Message', `${ready}.message`, 'string', 1),
          ],
          schema: { openAPIV3Schema: schema },
        },
      ],
    },
  };
}

export const definitions: Record<string, object> = {
  gatekeeperrules: definition(
    { kind: 'GatekeeperRule', plural: 'gatekeeperrules', shortNames: ['gkrule', 'gkr'] },
    ruleSchema(),
    [column('Action', '.spec.action')],
  ),
  auditpolicies: definition(
    { kind: 'AuditPolicy', plural: 'auditpolicies', shortNames: ['gkaudit', 'gka'] },
    policySchema(),
    [
      column('Findings', '.status.summary.openFindings', 'integer'),
      column('Stalled', '.status.summary.stalledGroups', 'integer'),
    ],
  ),
};

/** The contents of each CRD file, keyed by its path from the repository's root. */
export function definitionFiles(): Map<string, string> {
  const files = new Map<string, string>();
  for (const [plural, crd] of Object.entries(definitions)) {
    const yaml = stringify(crd, { aliasDuplicateObjects: false, lineWidth: 100 });
    for (const folder of ['crds/generated', 'charts/kafka-gatekeeper/generated/crds']) {
      files.set(`${folder}/${plural}.yaml`, `# Written by "make generate" from crds/src.\n${yaml}`);
    }
  }
  return files;
}
