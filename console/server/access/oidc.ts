/** Login at an OpenID Connect provider: the authorization code flow, with PKCE, state and nonce. */
import { readSecret } from '@kafka-gatekeeper/kafka';
import * as client from 'openid-client';
import type { ConsoleUser } from './schemas.ts';
import type { OwnerGroup } from './teams.ts';

export interface OidcOptions {
  issuer: URL;
  clientId: string;
  clientSecretFile: string | undefined;
  scopes: string[];
  groupsClaim: string;
  adminGroups: string[];
  /** The OIDC groups that may read. `*` stands for everybody whom the provider lets in. */
  viewerGroups: string[];
  /** People with a verified email address in one of these domains may read. All are lower case. */
  viewerDomains: string[];
  ownerGroups: OwnerGroup[];
}

/** Kept in a cookie during a login, to prove that the callback belongs to that login. */
export type LoginAttempt = { verifier: string; state: string; nonce: string };

/**
 * Looks up a claim by its name, or else by a dotted path into nested claims. The whole name comes
 * first, because it may be a URL with dots in it.
 */
function claimAt(claims: Record<string, unknown>, name: string): unknown {
  let nested: unknown = claims;
  for (const key of name.split('.')) nested = Object(nested)[key];
  return claims[name] ?? nested;
}

export interface OidcUser extends ConsoleUser {
  groups: string[];
}

/**
 * Merges the claims of the ID token and of UserInfo, and the ID token wins. `email_verified` is
 * taken only from a source with the same `email`, so it never vouches for another address.
 */
export function mergeClaims(
  idToken: Record<string, unknown>,
  userInfo: Record<string, unknown>,
): Record<string, unknown> {
  const merged = { ...userInfo, ...idToken };
  const source = [idToken, userInfo].find(
    ({ email, email_verified: verified }) => email === merged.email && verified !== undefined,
  );
  return { ...merged, email_verified: source?.email_verified };
}

export function userFromClaims(claims: Record<string, unknown>, options: OidcOptions): OidcUser {
  // Some providers send this claim as a string.
  const verified = String(claims.email_verified);
  const email = verified === 'false' ? undefined : claims.email;
  const name = [email, claims.preferred_username, claims.sub].find(
    (each) => typeof each === 'string' && each !== '',
  ) as string;
  const groups = [claimAt(claims, options.groupsClaim)]
    .flat()
    .filter((group) => typeof group === 'string');
  const inAny = (wanted: string[]): boolean => wanted.some((group) => groups.includes(group));
  if (inAny(options.adminGroups)) return { name, role: 'admin', groups };

  const viewer: OidcUser = { name, role: 'viewer', groups };
  if (options.viewerGroups.includes('*') || inAny(options.viewerGroups)) return viewer;
  const refusal = `${name} is in no group that may use this console`;
  if (options.viewerDomains.length === 0) throw new Error(refusal);
  if (verified !== 'true' || typeof email !== 'string')
    throw new Error(`${refusal}, and has no address that the provider has verified`);
  if (options.viewerDomains.some((domain) => email.toLowerCase().endsWith(`@${domain}`)))
    return viewer;
  throw new Error(`${name} is in no group or domain that may use this console`);
}

export class OidcLogin {
  readonly #options: OidcOptions;
  readonly #callback: URL;

  constructor(options: OidcOptions, publicUrl: URL) {
    this.#options = options;
    this.#callback = new URL('/auth/callback', publicUrl);
  }

  async begin(): Promise<{ url: URL; attempt: LoginAttempt }> {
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

  /** Completes a login. `search` is the query string with which the provider redirected back. */
  async finish(search: string, { verifier, state, nonce }: LoginAttempt): Promise<OidcUser> {
    const provider = await this.#discover();
    const checks = { pkceCodeVerifier: verifier, expectedState: state, expectedNonce: nonce };
    const tokens = await client.authorizationCodeGrant(
      provider,
      new URL(search, this.#callback),
      checks,
    );
    const claims = tokens.claims()!;
    // Many providers leave groups and addresses out of the ID token, and give them in UserInfo.
    const { groupsClaim, viewerDomains } = this.#options;
    const lacksAddress = viewerDomains.length > 0 && claims.email_verified === undefined;
    const needsUserInfo = lacksAddress || claimAt(claims, groupsClaim) === undefined;
    const fetched: Record<string, unknown> =
      needsUserInfo && provider.serverMetadata().userinfo_endpoint
        ? await client.fetchUserInfo(provider, tokens.access_token, claims.sub)
        : {};
    return userFromClaims(mergeClaims(claims, fetched), this.#options);
  }

  /**
   * Fetches the provider's OIDC configuration. That is done at each login, so the auditor can start
   * while the provider is down, and the client secret can rotate.
   */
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
