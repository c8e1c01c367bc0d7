import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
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
export function validatorOf(...specs) {
  const validator = ruleSetOf(...specs).forTopic('t');
  return (value, rest = {}) => validator.validate(recordView({ value, ...rest }));
}

/** The same for a rule in Ctrip's format. The expression belongs to the first of the fields. */
export function ctripValidator(types, expression) {
  const SchemaRules = Object.entries(types).map(([Name, Type], index) => {
    return { Name, Type, Optional: true, Rule: index === 0 ? expression : '' };
  });
  const text = JSON.stringify({ Topics: [{ Name: 't', SchemaRules }] });
  const validator = parseRules(text, 'test.json').forTopic('t');
  return (value) => validator.validate(recordView({ value }));
}

/** `pass`, `skip`, `fail` or `error`, as both the generated code and the reference find it. */
export function outcomeOf(fields, rule, record) {
  const spec = { fields, checks: [{ name: 'c', rule }] };
  const { violations, skipped } = explained(spec, record);
  const reason = violations.find(({ check }) => check === 'c')?.reason;
  if (reason) return reason === 'expression' ? 'fail' : reason;
  return skipped.length > 0 ? 'skip' : 'pass';
}

export const ruleSetOf = (...specs) => {
  const items = specs.map((spec, index) => resource(spec, `rule${index}`));
  return parseRules(JSON.stringify({ kind: 'List', items }), 'test.json');
};

/** The explained verdict on a record, on which the generated code and the reference must agree. */
export function explained(specs, record, rest = {}) {
  const ruleSet = ruleSetOf(...[specs].flat());
  const isText = typeof record === 'string' || record === null;
  const sample = { value: isText ? record : JSON.stringify(record), ...rest };
  const counts = new Map();
  const fast = ruleSet.forTopic('t').validate(recordView(sample), counts);
  const reference = ruleSet.explainer('t')(sample);
  const outline = ({ owner, ruleOwners, leftOut, violations }) => {
    return [owner, ruleOwners, leftOut, violations.map(({ check, message }) => [check, message])];
  };
  expect([outline(fast), [...counts.keys()]]).toEqual([outline(reference), reference.skipped]);
  return reference;
}

export const reasonsFor = (...args) => reasons(explained(...args));

export const messagesFor = (...args) => explained(...args).violations.map(({ message }) => message);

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
