import { expect, test } from 'vitest';
import { tokenGrantFlag } from '../web/records/grant-flag.ts';

test.for([
  ['admin token', `--read-records 'token:admin token=TOPIC'`],
  ["Jo's", String.raw`--read-records 'token:Jo'\''s=TOPIC'`],
] as const)('the grant for the token %s is one word in a shell', ([name, flag]) => {
  expect(tokenGrantFlag(name)).toBe(flag);
});
