import { expect, test } from 'vitest';
import { addedSince, declaredRoster } from '../../src/monitors/reading/late-look-back.ts';
import { RULES } from './series.ts';

const ruleWith = (...monitors) => [{ name: 'costs', spec: { ...RULES.rules[0]!.spec, monitors } }];
const volume = (name, changes = {}) => ({
  name,
  per: 'topic',
  volume: { window: '1h', change: 0.3, ...changes },
});

test.each([
  ['a new monitor', [volume('a'), volume('b', { window: '1d' })], ['b']],
  ['a second one that counts the same', [volume('b'), volume('a')], ['b']],
  ['another window', [volume('a', { window: '1d' })], ['a']],
  ['other bounds', [volume('a', { change: 0.9 })], []],
  ['another name', [volume('b')], []],
  ['fixed bounds', [volume('a'), volume('b', { change: undefined, min: 1 })], []],
  ['unique keys', [volume('a'), { name: 'b', unique: { fields: ['cost'], window: '1h' } }], []],
])('which monitors need a look-back after a reload with %s', (_, monitors, expected) => {
  const added = addedSince(declaredRoster(ruleWith(volume('a'))), ruleWith(...monitors));
  expect(added.flatMap(({ spec }) => spec.monitors!.map(({ name }) => name))).toEqual(expected);
});
