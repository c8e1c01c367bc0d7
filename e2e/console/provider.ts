/** A real OpenID Connect provider. Its login page is one form, with nothing from the internet. */
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import type { Page } from 'playwright-core';
import { reservePorts } from '../src/index.ts';
import { visit } from './browser.ts';
import { secretFile } from './gateway.ts';

const CLIENT = { id: 'console', secret: 'the secret of the console at the provider' };
const GROUPS: Record<string, string[]> = {
  admin: ['staff', 'platform'],
  analyst: ['staff'],
  guest: [],
  // The names of these groups would overflow a cookie. `search` is not the group given for that owner.
  cashier: [
    ...Array.from({ length: 200 }, (_, n) => `a-long-name-of-a-group-${n}`),
    'payments',
    'search',
  ],
  finder: ['cn=finders,ou=teams'],
};

/** `flags` lead an auditor at `consoleUrl` to it. They leave open who may read. */
export async function startProvider(consoleUrl: string): Promise<Disposable & { flags: string[] }> {
  const redirectUri = `${consoleUrl}/auth/callback`;
  const port = await reservePorts();
  const issuer = `http://127.0.0.1:${port}`;
  const provider = new Provider(issuer, {
    clients: [{ client_id: CLIENT.id, client_secret: CLIENT.secret, redirect_uris: [redirectUri] }],
    jwks: {
      keys: [
        generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' }),
      ],
    },
    cookies: { keys: ['signs the cookies of the provider'] },
    claims: { email: ['email', 'email_verified'], groups: ['groups'] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        email: `${sub}@example.com`,
        email_verified: sub !== 'unverified',
        groups: GROUPS[sub],
      }),
    }),
  });
  const serve = provider.callback();
  const server = createServer((request, response) => {
    const url = new URL(request.url!, issuer);
    const accountId = url.searchParams.get('account');
    if (!url.pathname.startsWith('/interaction/')) return void serve(request, response);
    if (accountId === null)
      return void response
        .setHeader('content-type', 'text/html')
        .end('<form><input name="account" aria-label="Account"></form>');
    const grant = new provider.Grant({ accountId, clientId: CLIENT.id });
    grant.addOIDCScope('openid profile email groups');
    void grant.save().then((grantId) =>
      provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId },
      }),
    );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const flags = [
    `--public-url=${consoleUrl}`,
    `--oidc-issuer=${issuer}`,
    `--oidc-client-id=${CLIENT.id}`,
    `--oidc-client-secret-file=${secretFile(CLIENT.secret)}`,
    `--session-secret-file=${secretFile('s'.repeat(32))}`,
    '--oidc-scope=groups',
    '--oidc-admin-group=platform',
  ];
  return { flags, [Symbol.dispose]: () => server.close().closeAllConnections() };
}

export async function signInAs(page: Page, account: string, path: string): Promise<void> {
  await visit(page, path);
  await page.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await page.getByLabel('Account').fill(account);
  await page.keyboard.press('Enter');
}
