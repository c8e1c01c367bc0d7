/** Identifies a caller by a bearer token or a session cookie, and logs people in and out. */
import { randomBytes } from 'node:crypto';
import { readSecret } from '@kafka-gatekeeper/kafka';
import { isKnownHost, isLoopback, type Logger } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Context } from 'hono';
import { z } from 'zod';
import { HttpError } from '../http/http-error.ts';
import type { RecordAccess } from '../http/permissions.ts';
import type { SignOut } from '@kafka-gatekeeper/stored/console-journal';
import { SignedCookie } from './cookies.ts';
import { OidcLogin, type LoginAttempt, type OidcOptions } from './oidc.ts';
import type { Reader, RecordGrant } from './record-grants.ts';
import { consoleUser, type ConsoleUser, type UserRole, type SessionInfo } from './schemas.ts';
import type { LoginSessions } from './sessions.ts';
import { isInGroup, MAX_LOGIN_GROUPS, OwnerTeams, type OwnerGroup } from './teams.ts';
import { matchToken, readTokens, type AccessToken } from './tokens.ts';

export interface AccessOptions {
  adminTokenFile?: string;
  viewerTokenFile?: string;
  /**
   * Whether reading needs a login. It defaults to true if OIDC is set up, or if the console listens
   * on an address other than loopback.
   */
  requireLogin?: boolean;
  publicUrl?: URL;
  sessionSecretFile?: string;
  oidc?: OidcOptions;
  recordGrants?: readonly RecordGrant[];
}

/** The host of `--listen`, and whether it resolves to a loopback address. */
export interface ConsoleListener {
  host: string;
  loopback: boolean;
}

export interface Caller extends ConsoleUser {
  /** The caller's OIDC groups, as the string of digests that `OwnerTeams.pack` makes. */
  groups?: string;
}

/**
 * The claims that every session cookie must have. `jti` is the session's id, without which the
 * session could not be signed out.
 */
const sessionClaims = z.object({ jti: z.string(), exp: z.int() });
const oidcClaims = consoleUser.extend({ groups: z.string() });

const WAYS_TO_LOG_IN = '--admin-token-file, --viewer-token-file or --oidc-issuer';
const SESSION_SECONDS = 8 * 3600;

export class Access {
  readonly loginRequired: boolean;
  /** Whether `/metrics` and `/status` need a login when they are on the console's port. */
  readonly metricsNeedLogin: boolean;
  readonly methods: SessionInfo['loginMethods'] = [];

  readonly #tokenFiles: [string, UserRole][] = [];
  readonly #oidc: OidcLogin | undefined;
  readonly #sessionCookie: SignedCookie;
  readonly #attemptCookie: SignedCookie;
  readonly #secret: () => string;
  readonly #sessions: LoginSessions | undefined;
  readonly #teams: OwnerTeams;
  readonly #ownerGroups: readonly OwnerGroup[];
  readonly #recordGrants: readonly RecordGrant[];
  /** Whether callers see all samples, because the console is local only and needs no login. */
  readonly #samplesForAll: boolean;
  readonly #log: Logger;
  /**
   * The names that a Host header may give. Undefined allows any, when not listening on loopback.
   */
  readonly #hostNames: string[] | undefined;

  /**
   * Throws for settings that cannot work, which stops the start. Without `sessions`, as with
   * --no-console, only bearer tokens are accepted.
   */
  constructor(
    options: AccessOptions,
    listener: ConsoleListener,
    sessions: LoginSessions | undefined,
    log: Logger,
  ) {
    const { adminTokenFile, viewerTokenFile, publicUrl, sessionSecretFile, oidc } = options;
    if (adminTokenFile) this.#tokenFiles.push([adminTokenFile, 'admin']);
    if (viewerTokenFile) this.#tokenFiles.push([viewerTokenFile, 'viewer']);
    for (const [file, role] of this.#tokenFiles) readTokens(file, role);
    const ownSecret = randomBytes(32).toString('hex');
    this.#secret = () => (sessionSecretFile ? readSecret(sessionSecretFile) : ownSecret);
    if (this.#secret().length < 32)
      throw new Error(`${sessionSecretFile} must hold 32 characters or more`);
    if (oidc && !publicUrl)
      throw new Error('--oidc-issuer needs --public-url, to send people back to');
    if (oidc?.viewerGroups.length === 0 && oidc.viewerDomains.length === 0) {
      throw new Error(
        "OIDC needs to know who may read: set --oidc-viewer-group or --oidc-viewer-domain. --oidc-viewer-group '*' admits everybody whom the provider knows",
      );
    }
    if (oidc?.clientSecretFile) readSecret(oidc.clientSecretFile);

    this.#oidc = oidc && new OidcLogin(oidc, publicUrl!);
    if (oidc) this.methods.push('oidc');
    if (this.#tokenFiles.length > 0) this.methods.push('token');
    this.loginRequired = options.requireLogin ?? (oidc !== undefined || !listener.loopback);
    if (this.loginRequired && this.methods.length === 0) {
      throw new Error(
        options.requireLogin
          ? `--require-login needs a way to log in: ${WAYS_TO_LOG_IN}`
          : `--listen ${listener.host} is not on loopback, so reading needs a login: set ${WAYS_TO_LOG_IN}. --no-require-login lets anybody read`,
      );
    }
    // A console on loopback with a public URL is behind a reverse proxy, so it is not local.
    const local = listener.loopback && (!publicUrl || isLoopback(publicUrl.hostname));
    this.metricsNeedLogin = this.loginRequired && !local;
    this.#samplesForAll = local && !this.loginRequired && !oidc;
    if (listener.loopback) this.#hostNames = [listener.host, publicUrl?.hostname ?? listener.host];

    this.#sessionCookie = new SignedCookie('kafka-gatekeeper-session', SESSION_SECONDS, publicUrl);
    this.#attemptCookie = new SignedCookie('kafka-gatekeeper-login', 600, publicUrl);
    this.#sessions = sessions;
    this.#ownerGroups = oidc?.ownerGroups ?? [];
    this.#teams = new OwnerTeams(this.#ownerGroups);
    this.#recordGrants = options.recordGrants ?? [];
    this.#log = log;
    this.#checkGrants();
  }

  checkHost(header: string | undefined): void {
    if (!this.#hostNames || isKnownHost(header, this.#hostNames)) return;
    throw new HttpError(
      403,
      `the auditor listens on loopback, and does not answer to the name ${JSON.stringify(header)}. If that name is yours, give it in --public-url`,
    );
  }

  async identify(context: Context, { forChange = false } = {}): Promise<Caller | undefined> {
    const tokens = this.#tokens();
    const bearer = /^Bearer +(.+)$/i.exec(context.req.header('authorization') ?? '')?.[1];
    const presented = bearer === undefined ? undefined : matchToken(tokens, bearer);
    if (presented) return consoleUser.parse(presented);

    const sessions = this.#sessions;
    const login = await this.#readCookie(context, tokens);
    if (!login || !sessions) return undefined;
    if (!(await sessions.isOpen(login.cookie))) return undefined;
    if (forChange && login.caller.role === 'admin') {
      // The admin may have just signed out at another auditor replica, so sign-outs are read again.
      await sessions.catchUp();
      if (!(await sessions.isOpen(login.cookie))) return undefined;
    }
    return login.caller;
  }

  recordAccess(context: Context, caller: Caller | undefined): RecordAccess {
    // A tunnel or a reverse proxy connects from this machine for a caller who is elsewhere.
    const forwarded = context.req.header('forwarded') ?? context.req.header('x-forwarded-for');
    return {
      seesAll: (this.#samplesForAll && forwarded === undefined) || caller?.role === 'admin',
      isInTeamOf: (owner) => this.#teams.includes(caller?.groups ?? '', owner),
      groupsOf: (owner) => (this.#oidc ? this.#teams.groupsOf(owner) : []),
    };
  }

  readerOf({ name, groups }: Caller): Reader {
    // Only OIDC logins have groups, so a person cannot take a token's grant by having its name.
    const isTheirs = (grant: RecordGrant): boolean => {
      if (groups === undefined) return grant.to === 'token' && grant.name === name;
      return grant.to === 'group' && (grant.name === '*' || isInGroup(groups, grant.name));
    };
    const grants = this.#recordGrants
      .filter(isTheirs)
      .map(({ topics, ownOnly }) => ({ topics, ownOnly }));
    return { name, grants, groups, ownerGroups: this.#ownerGroups };
  }

  async logInWithToken(context: Context, given: string): Promise<ConsoleUser> {
    const token = matchToken(this.#tokens(), given.trim());
    if (!token) throw new HttpError(401, 'this token is not valid', 'token');
    await this.#sessionCookie.write(context, token.secret, { jti: this.#sessions?.newId() });
    return consoleUser.parse(token);
  }

  async beginOidc(context: Context, next: string): Promise<URL> {
    const { url, attempt } = await this.#provider().begin();
    await this.#attemptCookie.write(context, this.#secret(), { attempt, next });
    return url;
  }

  async finishOidc(context: Context): Promise<{ user: ConsoleUser; next: string }> {
    const begun = await this.#attemptCookie.read(context, this.#secret());
    if (!begun) throw new Error('the login took too long, or began in another browser');
    this.#attemptCookie.clear(context);
    const person = await this.#provider().finish(
      new URL(context.req.url).search,
      begun.attempt as LoginAttempt,
    );
    const user = consoleUser.parse(person);
    if (person.groups.length > MAX_LOGIN_GROUPS) {
      this.#log.warn(
        { user: user.name, groups: person.groups.length },
        `a login keeps ${MAX_LOGIN_GROUPS} groups, and first those of --owner-group. The others show no samples`,
      );
    }
    const granted = this.#recordGrants.filter(({ to }) => to === 'group').map(({ name }) => name);
    const groups = this.#teams.pack(person.groups, granted);
    const jti = this.#sessions?.newId();
    await this.#sessionCookie.write(context, this.#secret(), { ...user, groups, jti });
    return { user, next: begun.next as string };
  }

  async logOut(context: Context): Promise<void> {
    const login = await this.#readCookie(context, this.#tokens());
    this.#sessionCookie.clear(context);
    if (login) await this.#sessions?.end(login.cookie);
  }

  async #readCookie(
    context: Context,
    tokens: readonly AccessToken[],
  ): Promise<{ caller: Caller; cookie: SignOut } | undefined> {
    // A cookie from a token login is signed with that token, so removing the token ends the login.
    // In this list, `undefined` stands for the session secret, which signs OIDC logins.
    const signers = this.#oidc ? [...tokens, undefined] : tokens;
    for (const token of signers) {
      const claims = await this.#sessionCookie.read(context, token?.secret ?? this.#secret());
      const { data: session } = sessionClaims.safeParse(claims);
      if (!session) continue;
      const caller = token ? consoleUser.parse(token) : oidcClaims.safeParse(claims).data;
      return caller && { caller, cookie: { session: session.jti, expiresAt: session.exp * 1000 } };
    }
    return undefined;
  }

  #checkGrants(): void {
    const tokenNames = this.#tokens().map(({ name }) => name);
    for (const { to, name } of this.#recordGrants) {
      if (to === 'group' && !this.#oidc)
        throw new Error(`the grant to group:${name} needs --oidc-issuer, where groups come from`);
      // Token files change while the auditor runs, so a missing name does not stop the start.
      if (to === 'token' && !tokenNames.includes(name))
        this.#log.warn({ token: name }, 'a grant to read records names no token in the files');
    }
  }

  #provider(): OidcLogin {
    if (!this.#oidc) throw new Error('single sign-on is not set up');
    return this.#oidc;
  }

  #tokens(): AccessToken[] {
    return this.#tokenFiles.flatMap(([file, role]) => {
      try {
        return readTokens(file, role);
      } catch (error) {
        this.#log.error({ cause: messageOf(error) }, 'refusing the tokens of a file');
        return [];
      }
    });
  }
}
