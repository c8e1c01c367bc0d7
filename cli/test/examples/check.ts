import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';

export const ROOT = join(import.meta.dirname, '../../..');

export const read = (path) => readFileSync(resolve(ROOT, path), 'utf8');
export const linesOf = (path) => read(path).trimEnd().split('\n');
export const recordsOf = (path) => linesOf(path).map((line) => JSON.parse(line));

async function runCheck(args, input = '') {
  const child = spawn(process.execPath, ['dist/kafka-gatekeeper.js', 'check', ...args], {
    cwd: ROOT,
  });
  child.stdin.on('error', () => {}).end(input);
  const streams = [text(child.stdout), text(child.stderr)];
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), ...streams]);
  expect(code, stderr).toBeLessThan(2);
  return stdout;
}

/** Runs the real command, and gives each record's verdict. A record is a line or an object. */
export async function verdictsOf(rules, records, flags = []) {
  const lines = records.map((each) => (typeof each === 'string' ? each : JSON.stringify(each)));
  const args = ['--rules', rules, '--output', 'json', ...flags, '-'];
  const output = await runCheck(args, lines.join('\n'));
  const verdicts = records.map(() => ({ violations: [] }));
  for (const line of output.match(/.+/g) ?? []) {
    const verdict = JSON.parse(line);
    verdicts[verdict.line - 1] = verdict;
  }
  return verdicts;
}

/** The sorted checks that failed, each with its reason unless an expression was false. */
export function failures({ violations }) {
  return violations
    .map(({ check, reason }) => (reason === 'expression' ? check : `${check} (${reason})`))
    .sort();
}

/** One line for each record: `valid`, or its owner and its failures. */
export async function summariesOf(rules, records, flags = []) {
  return (await verdictsOf(rules, records, flags)).map((verdict) =>
    verdict.owner === undefined ? 'valid' : `${verdict.owner}: ${failures(verdict).join(', ')}`,
  );
}
