/** The auditor's flags for the web console, and for who may use it. */
import type { AccessOptions, OwnerGroup, RecordGrant } from '@kafka-gatekeeper/console';
import type { Command } from 'commander';
import { repeatable } from './flag-values.ts';
import { parsedBy } from './upstream-options.ts';

type Grantee = Omit<RecordGrant, 'ownOnly'>;

export interface ConsoleFlags {
  console: boolean;
  publicUrl?: URL;
  grafanaUrl?: URL;
  adminTokenFile?: string;
  viewerTokenFile?: string;
  requireLogin?: boolean;
  sessionSecretFile?: string;
  oidcIssuer?: URL;
  oidcClientId?: string;
  oidcClientSecretFile?: string;
  oidcScope?: string[];
  oidcGroupsClaim: string;
  oidcAdminGroup?: string[];
  oidcViewerGroup?: string[];
  oidcViewerDomain?: string[];
  ownerGroup?: OwnerGroup[];
  readRecords?: Grantee[];
  readOwnRecords?: Grantee[];
}

function webAddress(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw new Error('it must be a URL that starts with https:// or http://');
}

function origin(text: string): URL {
  const url = webAddress(text);
  if (url.pathname === '/') return url;
  throw new Error('the console needs a host of its own, with no path');
}

function eachParsedBy<Value>(parse: (text: string) => Value) {
  return (text: string, earlier: Value[] = []): Value[] => [...earlier, parsedBy(parse)(text)];
}

function mailDomain(text: string): string {
  if (/^[\p{L}\d-]+(\.[\p{L}\d-]+)*$/u.test(text)) return text.toLowerCase();
  throw new Error('it must be the part of an address after the @, such as example.com');
}

/** Parses `owner=group`. It splits at the first "=", because LDAP group names contain "=". */
function ownerGroup(text: string): OwnerGroup {
  const [, owner, group] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (owner && group) return [owner, group];
  throw new Error('it must be an owner, "=" and a group, such as payments=team-payments');
}

/** Parses `group:name=topic`. It splits at the last "=", because a topic's name has none. */
function grantee(text: string): Grantee {
  const [, to, name, topics] = /^(token|group):(.+)=([\w.-]+\*?|\*)$/.exec(text) ?? [];
  if (name && topics) return { to: to as Grantee['to'], name, topics };
  throw new Error(
    'it must be token:NAME or group:NAME, "=" and a topic that may end in *, such as group:finance=billing.*',
  );
}

export function addConsoleOptions(command: Command): Command {
  return command
    .optionsGroup('Console and access:')
    .option('--no-console', 'serve only the API of the audit and the monitors, and metrics')
    .option('--public-url <url>', 'where people reach the console', parsedBy(origin))
    .option(
      '--grafana-url <url>',
      "where the console's links to Grafana lead",
      parsedBy(webAddress),
    )
    .option('--admin-token-file <file>', 'tokens that allow changes, one a line')
    .option('--viewer-token-file <file>', 'tokens that allow reading, one a line')
    .option('--require-login', 'reading needs a login too (default: off loopback, or with OIDC)')
    .option('--no-require-login', 'anybody who reaches the port may read')
    .option('--oidc-issuer <url>', 'the OpenID Connect provider to log in at', parsedBy(webAddress))
    .option('--oidc-client-id <id>', "the console's id at the provider")
    .option('--oidc-client-secret-file <file>', 'its secret, unless it is a public client')
    .option(
      '--oidc-scope <scope>',
      'a scope to ask for beside openid, profile and email; repeatable',
      repeatable,
    )
    .option('--oidc-groups-claim <name>', "the claim with a person's groups", 'groups')
    .option('--oidc-admin-group <group>', 'a group that may make changes; repeatable', repeatable)
    .option(
      '--oidc-viewer-group <group>',
      'a group that may read, or "*" for all who log in; repeatable',
      repeatable,
    )
    .option(
      '--oidc-viewer-domain <domain>',
      'people with a verified address in this domain may read; repeatable',
      eachParsedBy(mailDomain),
    )
    .option(
      '--owner-group <owner=group>',
      "a group that sees this owner's samples; repeatable (default: the group of the owner's name)",
      eachParsedBy(ownerGroup),
    )
    .option(
      '--read-records <who=topic>',
      "lets token:NAME or group:NAME read a topic's records; repeatable (default: nobody may)",
      eachParsedBy(grantee),
    )
    .option(
      '--read-own-records <who=topic>',
      'the same, but only the records that they own; repeatable',
      eachParsedBy(grantee),
    )
    .option(
      '--session-secret-file <file>',
      'signs OIDC logins, so that they outlive a restart and hold on every replica',
    );
}

export function accessOptions(flags: ConsoleFlags): AccessOptions {
  const { adminTokenFile, viewerTokenFile, requireLogin, publicUrl, sessionSecretFile } = flags;
  const { oidcIssuer: issuer, oidcClientId: clientId } = flags;
  const recordGrants = [
    ...(flags.readRecords ?? []).map((grant) => ({ ...grant, ownOnly: false })),
    ...(flags.readOwnRecords ?? []).map((grant) => ({ ...grant, ownOnly: true })),
  ];
  const access = {
    adminTokenFile,
    viewerTokenFile,
    requireLogin,
    publicUrl,
    sessionSecretFile,
    recordGrants,
  };
  const people = flags.oidcAdminGroup ?? flags.oidcViewerGroup ?? flags.oidcViewerDomain;
  if (flags.ownerGroup && !issuer)
    throw new Error('--owner-group needs --oidc-issuer, since groups come from the provider');
  if (!issuer && !clientId && !people) return access;
  if (!issuer || !clientId) throw new Error('OIDC needs both --oidc-issuer and --oidc-client-id');
  const oidc = {
    issuer,
    clientId,
    clientSecretFile: flags.oidcClientSecretFile,
    scopes: ['profile', 'email', ...(flags.oidcScope ?? [])],
    groupsClaim: flags.oidcGroupsClaim,
    adminGroups: flags.oidcAdminGroup ?? [],
    viewerGroups: flags.oidcViewerGroup ?? [],
    viewerDomains: flags.oidcViewerDomain ?? [],
    ownerGroups: flags.ownerGroup ?? [],
  };
  return { ...access, oidc };
}
