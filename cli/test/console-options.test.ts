import { Command } from 'commander';
import { expect, test } from 'vitest';
import { accessOptions, addConsoleOptions } from '../src/console-options.ts';

function grantsOf(...args: string[]) {
  const command = new Command().exitOverride().configureOutput({ writeErr() {} });
  return accessOptions(addConsoleOptions(command).parse(args, { from: 'user' }).opts())
    .recordGrants;
}

test('nobody may read records unless a flag says so', () => {
  expect(grantsOf()).toEqual([]);
  expect(grantsOf('--read-records=token:on call=a.*', '--read-own-records=group:cn=x=*')).toEqual([
    { to: 'token', name: 'on call', topics: 'a.*', ownOnly: false },
    { to: 'group', name: 'cn=x', topics: '*', ownOnly: true },
  ]);
});

test.for([
  'finance=a',
  'group:=a',
  'group:finance',
  'group:finance=',
  'group:f=a*b',
  'group:f=a,b',
])('the grant %s is refused', (grant) => {
  expect(() => grantsOf(`--read-records=${grant}`)).toThrow('token:NAME or group:NAME');
});
