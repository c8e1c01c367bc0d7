import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addRegistryOptions, registrySettings } from '../src/registry-options.ts';

/** Any file with text will do as a secret, and holds no certificate. */
const FILE = import.meta.filename;

function settings(url, files = {}) {
  const flags = Object.entries(files).map(
    ([name, file]) => `--schema-registry-${name}-file=${String(file)}`,
  );
  if (url !== undefined) flags.push('--schema-registry', url);
  return registrySettings(addRegistryOptions(new Command()).parse(flags, { from: 'user' }).opts());
}

test('there is no registry unless one is named', () => {
  expect(settings()).toBeUndefined();
});

test('URLs may have paths, spaces between them and a final slash', () => {
  expect(settings('HTTP://a:8081/, https://b/apis/ccompat/v7/ ,', { token: FILE })).toEqual({
    urls: ['http://a:8081', 'https://b/apis/ccompat/v7'],
    tokenFile: FILE,
  });
});

test.each(['https://key:secret@a', 'http://a,https://key:1/secret,x@b', 'key:secret@a:8081'])(
  'the credentials in %s are refused, and not shown',
  (url) => {
    expect(() => settings(url)).toThrow(/^(?!.*secret).*--schema-registry-password-file/);
  },
);

test.each([
  ['registry:8081', {}, 'start with https:// or http://'],
  ['', {}, 'start with https:// or http://'],
  ['http://a?token=x', {}, 'no ? or #'],
  [undefined, { token: FILE }, '--schema-registry-token-file needs --schema-registry'],
  ['http://a', { username: FILE }, 'needs --schema-registry-password-file'],
  ['https://a', { key: FILE }, 'needs --schema-registry-cert-file'],
  ['http://a', { username: FILE, password: FILE, token: FILE }, 'not both'],
  [
    'https://a,http://b',
    { ca: FILE },
    '--schema-registry-ca-file needs --schema-registry to start',
  ],
  ['https://a', { ca: FILE }, 'holds no PEM certificate'],
  ['https://a', { token: `${FILE}.none` }, 'cannot read'],
])('%j with %j is refused at startup', (url, files, message) => {
  expect(() => settings(url, files)).toThrow(message);
});
