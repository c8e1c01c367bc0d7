import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  parseAddress,
  readSecret,
  SASL_MECHANISMS,
  type Address,
  type ConnectionOptions,
  type SaslOptions,
} from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';

export interface UpstreamFlags {
  upstream: Address[];
  upstreamTls?: boolean;
  upstreamCaFile?: string;
  ownCertFile?: string;
  ownKeyFile?: string;
  saslMechanism?: SaslOptions['mechanism'];
  saslUsernameFile?: string;
  saslPasswordFile?: string;
  saslTokenFile?: string;
}

/** Wraps a flag's parser, so that Commander reports its errors with the name of the flag. */
export function parsedBy<T>(parse: (text: string) => T): (text: string) => T {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

/** Adds the flags for reaching Kafka, and for the credentials of the gateway's own connections. */
export function addUpstreamOptions(command: Command, { required = true } = {}): Command {
  const addresses = parsedBy((text) => text.split(',').map(parseAddress));
  const upstream = new Option('--upstream <host:port,...>', 'bootstrap addresses of the cluster');
  return command
    .optionsGroup('Kafka:')
    .addOption(upstream.argParser(addresses).makeOptionMandatory(required))
    .option('--upstream-tls', 'connect with TLS, and verify certificates and host names')
    .option('--upstream-ca-file <file>', "authorities to trust, in place of the system's")
    .optionsGroup('Own credentials (never used for a client):')
    .option('--own-cert-file <file>', 'client certificate')
    .option('--own-key-file <file>', 'its private key')
    .addOption(new Option('--sasl-mechanism <name>', 'how to log in').choices(SASL_MECHANISMS))
    .option('--sasl-username-file <file>', 'user name, for PLAIN and SCRAM')
    .option('--sasl-password-file <file>', 'password, for PLAIN and SCRAM')
    .option('--sasl-token-file <file>', 'bearer token, for OAUTHBEARER')
    .optionsGroup('Options:');
}

export function connectionOptions(flags: UpstreamFlags, clientId: string): ConnectionOptions {
  requireTogether(['--own-cert-file', flags.ownCertFile], ['--own-key-file', flags.ownKeyFile]);
  const files = {
    caFile: flags.upstreamCaFile,
    certFile: flags.ownCertFile,
    keyFile: flags.ownKeyFile,
  };
  const useTls = flags.upstreamTls === true || Object.values(files).some(Boolean);
  return {
    bootstrap: flags.upstream,
    clientId,
    tls: useTls ? files : undefined,
    sasl: saslOptions(flags),
  };
}

export function requireTogether(...flags: [name: string, value: unknown][]): void {
  const given = flags.find(([, value]) => value !== undefined);
  const missing = flags.find(([, value]) => value === undefined);
  if (given && missing) throw new Error(`${given[0]} needs ${missing[0]}`);
}

function saslOptions(flags: UpstreamFlags): SaslOptions | undefined {
  const { saslMechanism: mechanism, saslTokenFile: tokenFile } = flags;
  const { saslUsernameFile: usernameFile, saslPasswordFile: passwordFile } = flags;
  // The files are read now, so that a missing or empty one fails at startup, not at a later login.
  for (const file of [tokenFile, usernameFile, passwordFile]) if (file) readSecret(file);
  if (mechanism === 'OAUTHBEARER' || tokenFile !== undefined) {
    if (mechanism !== 'OAUTHBEARER' || tokenFile === undefined) {
      throw new Error('--sasl-mechanism OAUTHBEARER and --sasl-token-file go together');
    }
    return { mechanism, tokenFile };
  }
  requireTogether(
    ['--sasl-mechanism', mechanism],
    ['--sasl-username-file', usernameFile],
    ['--sasl-password-file', passwordFile],
  );
  return mechanism && { mechanism, usernameFile: usernameFile!, passwordFile: passwordFile! };
}
