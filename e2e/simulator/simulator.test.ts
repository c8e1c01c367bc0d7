import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { allComplete, allUnverifiable, ignoresResets, offByOne } from './mutants.ts';
import { addTo, newTally, total } from './oracle/tally.ts';
import { simulate } from './simulate.ts';
import { missed } from './summary.ts';

/**
 * A missed target, though a safe one. Three groups share a client id, and one seeks to offsets that
 * have expired. The others were sent them, so the audit says unverifiable and not lost.
 */
const KNOWN_MISSES = {
  'reset or expiry not named: expiry shown as ambiguous-client': {
    histories: 1,
    examples: ['seed 303: group-0 on topic-1/0 at 216'],
  },
};

test('the oracle has one objection in 600 histories', { timeout: 300_000 }, async () => {
  const tally = await simulate(1, 400);
  expect(missed(tally, 'floor')).toEqual([]);
  // Few histories delete a topic that a group has not read, so these all delete one.
  addTo(tally, await simulate(1, 200, { fault: 'recreate' }));
  expect(tally.errors).toEqual(KNOWN_MISSES);
  for (const loss of ['reset', 'seek', 'expiry', 'truncation', 'deleted topic']) {
    expect(total(tally, 'losses named', loss), loss).toBeGreaterThan(500);
  }
  for (const ids of ['distinct', 'shared']) {
    expect(total(tally, `received with no fault and ${ids} ids`)).toBeGreaterThan(10_000);
  }
});

test('version 1 reports give neither a proof nor a false finding', async () => {
  const tally = await simulate(1, 60, { upgrade: true });
  expect(tally.errors).toEqual({});
  expect(total(tally, 'histories', 'with faults')).toBe(60);
});

describe('the oracle objects to a ledger that', () => {
  test.for([
    ['calls everything complete', allComplete, ['false proof', 'hidden loss']],
    [
      'calls everything unverifiable',
      allUnverifiable,
      ['reset or expiry not named', 'seek not named'],
    ],
    ['is off by one', offByOne, ['false proof', 'false finding', 'hidden loss']],
    ['ignores resets', ignoresResets, ['false proof: a reset', 'hidden loss: reset']],
  ] as const)('%s', async ([, mutant, objections]) => {
    const errors = Object.keys((await simulate(1, 40, { mutant })).errors);
    for (const objection of objections) {
      expect(errors).toContainEqual(expect.stringMatching(`^${objection}`));
    }
  });
});

test('a ledger that calls everything unverifiable is below every floor', async () => {
  const tally = await simulate(1, 20, { mutant: allUnverifiable });
  // The floors hold only for long runs, so this one is counted many times.
  const long = newTally();
  for (let times = 0; times < 15; times++) addTo(long, tally);
  expect(missed(long, 'floor')).toHaveLength(4);
});

test('a seed gives the same history with a trace and without', async () => {
  const lines: string[] = [];
  const traced = await simulate(4, 1, { print: (line) => lines.push(line) });
  expect(traced).toEqual(await simulate(4, 1));
  for (const word of ['is handed', 'report 0:', 'verdicts of']) {
    expect(lines).toContainEqual(expect.stringContaining(word));
  }
});

test('the oracle takes nothing from the product but the types of its public view', () => {
  const directory = join(import.meta.dirname, 'oracle');
  const imports = readdirSync(directory).flatMap(
    (file) => readFileSync(join(directory, file), 'utf8').match(/^import [^;]+;/gm) ?? [],
  );
  const foreign = imports.filter((line) => !/ from '\.\/[\w-]+\.ts';$/.test(line));
  expect(foreign).not.toEqual([]);
  for (const line of foreign) {
    expect(line).toMatch(/^import type [^;]+ from '@kafka-gatekeeper\/ledger\/view';$/);
  }
});
