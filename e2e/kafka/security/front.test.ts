/** The proxy does not start as an easier way into the cluster than the brokers' own listener. */
import { once } from 'node:events';
import { createServer } from 'node:net';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createAuthority, runGatekeeper, ROOT } from '../../src/index.ts';

const taken = createServer();
let pair;

beforeAll(async () => {
  await once(taken.listen(0, '127.0.0.1'), 'listening');
  const authority = await createAuthority();
  pair = async (flag, name = flag) => {
    const { certFile, keyFile } = await authority.issue(name);
    return [`--${flag}-cert-file`, certFile, `--${flag}-key-file`, keyFile];
  };
});

afterAll(() => void taken.close());

/** The admin port is taken, so a proxy that passes its checks ends before it listens. */
async function errorOf(...flags) {
  const common = ['--upstream', '127.0.0.1:1', '--rules', `${ROOT}/examples/rules/billing.yaml`];
  const addresses = [
    '--listen',
    '0.0.0.0:9192',
    '--admin-listen',
    `127.0.0.1:${taken.address().port}`,
  ];
  const { code, stderr } = await runGatekeeper(['proxy', ...common, ...addresses, ...flags]);
  expect(code).toBe(2);
  return stderr.match(/^error: .*/m)[0];
}

const PASSED = /--admin-listen/;

test('off loopback, TLS to the brokers needs TLS in front, or a mesh', async () => {
  expect(await errorOf('--upstream-tls')).toMatch(/in the clear: pass --tls-cert-file/);
  expect(await errorOf('--upstream-tls', '--secured-by', 'sasl')).toMatch(/in the clear/);
  expect(await errorOf('--upstream-tls', '--secured-by', 'mesh')).toMatch(PASSED);
  expect(await errorOf('--upstream-tls', ...(await pair('tls')))).toMatch(PASSED);
  expect(await errorOf('--upstream-tls', '--listen', '127.0.0.1:9192')).toMatch(PASSED);
});

test('off loopback, a relay certificate needs a client CA, or SASL', async () => {
  const flags = [...(await pair('tls')), ...(await pair('relay'))];
  expect(await errorOf(...flags)).toMatch(/whoever reaches the gateway: pass --tls-client-ca-file/);
  expect(await errorOf(...flags, '--tls-client-ca-file', flags[1])).toMatch(PASSED);
  expect(await errorOf(...flags, '--secured-by', 'sasl')).toMatch(PASSED);
});

test("the relay certificate may not be the gateway's own login, even on loopback", async () => {
  const own = ['--listen', '127.0.0.1:9192', ...(await pair('own', 'gateway'))];
  expect(await errorOf(...own, ...(await pair('relay', 'gateway')))).toMatch(/the same subject/);
  expect(await errorOf(...own, ...(await pair('relay')))).toMatch(PASSED);
});

test('a range that is none is named', async () => {
  expect(await errorOf('--allow-from', '10.0.0.0/8,10.0.0.1')).toMatch(
    /--allow-from: "10.0.0.1" is not a range/,
  );
});
