import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';

/** The text of a rule file, or the resources to write into one. */
export type Rules = string | object[];

function resource(kind: string, name: string, spec: object): object {
  const metadata = { name, namespace: 'test' };
  return { apiVersion: 'kafka-gatekeeper.io/v1alpha1', kind, metadata, spec };
}

export function gatekeeperRule(name: string, spec: object): object {
  return resource('GatekeeperRule', name, spec);
}

export function auditPolicy(name: string, spec: object): object {
  return resource('AuditPolicy', name, spec);
}

/** Replaces the directory's rule file in one step, so that a watcher never reads half of it. */
export function writeRules(directory: string, rules: Rules): void {
  const text =
    typeof rules === 'string' ? rules : rules.map((item) => stringify(item)).join('---\n');
  const draft = join(directory, '.draft');
  writeFileSync(draft, text);
  renameSync(draft, join(directory, 'rules.yaml'));
}
