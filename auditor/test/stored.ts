/** The samples of version 1, as records of the auditor's own topics. */
import { readFileSync } from 'node:fs';

export const sample = (name: string) =>
  readFileSync(`${import.meta.dirname}/fixtures/v1/${name}`, 'utf8');

export const sampleLines = (name: string) =>
  sample(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export function snapshotRecord({ key = '0/0/0', label, value }) {
  const headers = [{ key: 'snapshot', value: Buffer.from(JSON.stringify(label)) }];
  return { key: Buffer.from(key), value: Buffer.from(value, 'base64'), headers };
}

export const findingRecord = (finding: object) => ({ value: Buffer.from(JSON.stringify(finding)) });
