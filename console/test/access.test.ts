import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '@kafka-gatekeeper/service';
import { afterAll, expect, test } from 'vitest';
import { Access } from '../server/access/access.ts';
import { userFromClaims, mergeClaims, type OidcOptions } from '../server/access/oidc.ts';
import { MAX_LOGIN_GROUPS, OwnerTeams } from '../server/access/teams.ts';
import { readTokens } from '../server/access/tokens.ts';
import { localPath } from '../server/access/login-handlers.ts';
import { EndedSessions } from '../server/journal/ended-sessions.ts';

const folder = mkdtempSync(join(tmpdir(), 'tokens-'));
afterAll(() => rmSync(folder, { recursive: true }));

function file(text: string): string {
  const path = join(folder, crypto.randomUUID());
  writeFileSync(path, text);
  return path;
}

const oidc = {
  groupsClaim: 'groups',
  adminGroups: ['ops'],
  viewerGroups: ['staff'],
  viewerDomains: [] as string[],
} as OidcOptions;

test('a token file may have a byte order mark, CRLF, comments, blank lines and names', () => {
  expect(
    readTokens(
      file('\uFEFF# rotated in March\r\n#old\r\n\r\nfirst\r\nsecond  nightly job \r\n'),
      'admin',
    ),
  ).toEqual([
    { secret: 'first', name: 'admin token', role: 'admin' },
    { secret: 'second', name: 'nightly job', role: 'admin' },
  ]);
});

test.each([
  [{ adminTokenFile: file('# nothing yet\n') }, /holds no token/],
  [{ requireLogin: true }, /needs a way to log in/],
  [{ oidc }, /needs --public-url/],
  [{ sessionSecretFile: file('short') }, /32 characters/],
])('settings that cannot work stop the start (%#)', (options, message) => {
  expect(
    () =>
      new Access(options, { host: '127.0.0.1', loopback: true }, undefined, createLogger('silent')),
  ).toThrow(message);
});

test('the role comes from whole group names, in a list, a string or a nested claim', () => {
  const roleOf = (claims: object, more = {}) =>
    userFromClaims({ sub: 's', ...claims }, { ...oidc, ...more }).role;
  expect(roleOf({ groups: ['staff', 'ops'] })).toBe('admin');
  expect(roleOf({ groups: 'staff' })).toBe('viewer');
  expect(roleOf({ realm: { roles: ['ops'] } }, { groupsClaim: 'realm.roles' })).toBe('admin');
  expect(roleOf({}, { viewerGroups: ['*'] })).toBe('viewer');
  expect(() => roleOf({ groups: 'devops' })).toThrow('s is in no group');
});

test('an address that the provider has not verified does not name anybody', () => {
  expect(
    userFromClaims(
      { sub: 's', email: 'a@example.com', email_verified: false, groups: ['ops'] },
      oidc,
    ).name,
  ).toBe('s');
});

test('a viewer domain admits whole domains, and only addresses that are verified', () => {
  const options = { ...oidc, viewerDomains: ['example.com'] };
  const roleOf = (idToken: object, userInfo = {}) =>
    userFromClaims(mergeClaims({ sub: 's', ...idToken }, userInfo), options).role;
  const email = 'ann@Example.COM';
  expect(roleOf({ email, email_verified: true })).toBe('viewer');
  expect(roleOf({ email }, { email, email_verified: 'true' })).toBe('viewer');
  for (const other of ['a@notexample.com', 'a@sub.example.com', 'a@example.com.test'])
    expect(() => roleOf({ email: other, email_verified: true })).toThrow('no group or domain');
  for (const verified of [undefined, false, 'false'])
    expect(() => roleOf({ email, email_verified: verified })).toThrow('has no address');
  expect(() => roleOf({ email }, { email: 'a@other.test', email_verified: true })).toThrow(
    'has no address',
  );
});

test('of too many groups, a login keeps those that were given for an owner', () => {
  const teams = new OwnerTeams([['search', 'finders']]);
  const many = Array.from({ length: MAX_LOGIN_GROUPS }, (_, n) => `team-${n}`);
  const packed = teams.pack([...many, 'finders']);
  const owners = ['search', 'team-0', many.at(-1)!, 'finders-2'];
  expect(owners.map((owner) => teams.includes(packed, owner))).toEqual([true, true, false, false]);
});

test('a sign-out that there is no room for still holds', () => {
  const ended = new EndedSessions();
  const soon = Date.now() + 3_600_000;
  for (let n = 0; n <= 100_000; n++) ended.add({ session: `${n}`, expiresAt: soon + n });
  expect(ended.has({ session: '0', expiresAt: soon })).toBe(true);
  expect(ended.has({ session: 'open', expiresAt: soon + 1 })).toBe(false);
});

test('a login returns only to a page of the console', () => {
  expect(localPath('/owners/a%2Fb?window=5m')).toBe('/owners/a%2Fb?window=5m');
  for (const next of [
    'https://example.com/a',
    '//example.com',
    '/\\example.com',
    '/.//example.com',
  ])
    expect(localPath(next)).toBe('/');
});
