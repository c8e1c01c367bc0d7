import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { parseRules, recordView } from '../src/index.ts';

export const SHARED_DATA = join(import.meta.dirname, '../../../../shared/data');

export function needSharedData({ skip }) {
  skip(!existsSync(SHARED_DATA), `${SHARED_DATA} is absent`);
}

export function resource(spec, name = 'rule', metadata = {}) {
  return {
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'GatekeeperRule',
    metadata: { name, ...metadata },
    spec: { topics: ['t'], ...spec },
  };
}

/** A function from a value, or a whole record, to its verdict under the given specs. */
export function judgeWith(...specs) {
  const items = specs.map((spec, index) => resource(spec, `rule${index}`));
  const validator = parseRules(JSON.stringify({ kind: 'List', items }), 'test.json').forTopic('t');
  return (value, rest = {}) => validator.validate(recordView({ value, ...rest }));
}

export function reasons(verdict) {
  return verdict.violations.map(({ check, reason }) => `${check}:${reason}`).join(' ') || 'valid';
}

export function scratchDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-gatekeeper-rules-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function directoryOf(files) {
  const directory = scratchDirectory();
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(directory, name), content);
  return directory;
}

export const shard = (...resources) =>
  JSON.stringify({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind: 'RenderedShard',
    formatVersion: 1,
    resources,
  });
