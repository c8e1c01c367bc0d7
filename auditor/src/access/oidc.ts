/** Login at an OpenID Connect provider: the authorization code flow, with PKCE, state and nonce. */
import { readSecret } from '@kafka-gatekeeper/wire';
import * as client from 'openid-client';
import type { Identity } from './schemas.ts';

export interface OidcOptions {
  issuer: URL;
  clientId: string;
  clientSecretFile: string | undefined;
  scopes: string[];
  groupsClaim: string;
  adminGroups: string[];
  /** With none, everybody whom the provider lets in may read. */
  viewerGroups: string[];
}

/** What the browser must bring back for a login to count as the one that it began. */
export type Attempt = { verifier: string; state: string; nonce: string };

/** The claim's own name comes first, since some are URLs. Else dots step into objects. */
function claimAt(claims: Record<string, unknown>, name: string): unknown {
  return (
    claims[name] ?? name.split('.').reduce<unknown>((value, step) => Object(value)[step], claims)
  );
}

export function identityOf(claims: Record<string, unknown>, options: OidcOptions): Identity {
  const email = claims.email_verified === false ? undefined : claims.email;
  const name = [email, claims.preferred_username, claims.sub].find(
    (each) => typeof each === 'string' && each !== '',
  ) as string;
  const groups = [claimAt(claims, options.groupsClaim)].flat();
  const inAny = (wanted: string[]): boolean => wanted.some((group) => groups.includes(group));
  if (inAny(options.adminGroups)) return { name, role: 'admin' };
  if (options.viewerGroups.length === 0 || inAny(options.viewerGroups))
    return { name, role: 'viewer' };
  throw new Error(`${name} is in no group that may use this console`);
}

export class OidcLogin {
  readonly #options: OidcOptions;
  readonly #callback: URL;

  constructor(options: OidcOptions, publicUrl: URL) {
    this.#options = options;
    this.#callback = new URL('/auth/callback', publicUrl);
  }

  async begin(): Promise<{ url: URL; attempt: Attempt }> {
    const attempt = {
      verifier: client.randomPKCECodeVerifier(),
      state: client.randomState(),
      nonce: client.randomNonce(),
    };
    const url = client.buildAuthorizationUrl(await this.#discover(), {
      redirect_uri: this.#callback.href,
      scope: [...new Set(['openid', ...this.#options.scopes])].join(' '),
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
      state: attempt.state,
      nonce: attempt.nonce,
    });
    return { url, attempt };
  }

  /** `search` is the query that the provider sent the browser back with. */
  async finish(search: string, { verifier, state, nonce }: Attempt): Promise<Identity> {
    const provider = await this.#discover();
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
    const tokens = await client.authorizationCodeGrant(
      provider,
      new URL(search, this.#callback),
      checks,
    );
    const claims = tokens.claims()!;
    // Many providers keep groups and addresses out of the ID token.
    const lacking = claimAt(claims, this.#options.groupsClaim) === undefined;
    const more =
      lacking && provider.serverMetadata().userinfo_endpoint
        ? await client.fetchUserInfo(provider, tokens.access_token, claims.sub)
        : {};
    return identityOf({ ...more, ...claims }, this.#options);
  }

  /** At each login, so that the auditor starts without its provider, and the secret can rotate. */
  async #discover(): Promise<client.Configuration> {
    const { issuer, clientId, clientSecretFile } = this.#options;
    const options = {
      timeout: 10,
      execute: issuer.protocol === 'http:' ? [client.allowInsecureRequests] : [],
    };
    const secret = clientSecretFile && readSecret(clientSecretFile);
    const authenticate: client.ClientAuth = (server, ...rest) => {
      if (!secret) return client.None()(server, ...rest);
      const basic =
        server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      return (basic ? client.ClientSecretBasic : client.ClientSecretPost)(secret)(server, ...rest);
    };
    return client.discovery(issuer, clientId, undefined, authenticate, options);
  }
}
