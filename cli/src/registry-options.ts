/** The flags of every command that reads records through a schema registry. */
import { Certificates, readSecret } from '@kafka-gatekeeper/kafka';
import { parseRegistryUrls, type RegistrySettings } from '@kafka-gatekeeper/serde';
import type { Command } from 'commander';
import { requireTogether } from './upstream-options.ts';

export interface RegistryFlags {
  schemaRegistry?: string;
  schemaRegistryUsernameFile?: string;
  schemaRegistryPasswordFile?: string;
  schemaRegistryTokenFile?: string;
  schemaRegistryCaFile?: string;
  schemaRegistryCertFile?: string;
  schemaRegistryKeyFile?: string;
}

export function addRegistryOptions(command: Command): Command {
  // The URL has no parser here, because Commander would print a refused one, with its password.
  return command
    .optionsGroup('Schema registry:')
    .option('--schema-registry <url,...>', "a registry with Confluent's API, or its replicas")
    .option('--schema-registry-username-file <file>', 'user name or API key, for basic auth')
    .option('--schema-registry-password-file <file>', 'password or API secret, for basic auth')
    .option('--schema-registry-token-file <file>', 'bearer token')
    .option('--schema-registry-ca-file <file>', "authorities to trust, in place of the system's")
    .option('--schema-registry-cert-file <file>', 'client certificate')
    .option('--schema-registry-key-file <file>', 'its private key')
    .optionsGroup('Options:');
}

/** Returns undefined if no registry is set. Throws if the flags or their files cannot work. */
export function registrySettings(flags: RegistryFlags): RegistrySettings | undefined {
  const login = {
    usernameFile: flags.schemaRegistryUsernameFile,
    passwordFile: flags.schemaRegistryPasswordFile,
    tokenFile: flags.schemaRegistryTokenFile,
  };
  const tls = {
    caFile: flags.schemaRegistryCaFile,
    certFile: flags.schemaRegistryCertFile,
    keyFile: flags.schemaRegistryKeyFile,
  };
  if (flags.schemaRegistry === undefined) {
    const flag = firstFlag({ ...login, ...tls });
    if (flag) throw new Error(`${flag} needs --schema-registry`);
    return undefined;
  }
  const urls = parseRegistryUrls(flags.schemaRegistry);
  requireTogether(
    ['--schema-registry-username-file', login.usernameFile],
    ['--schema-registry-password-file', login.passwordFile],
  );
  requireTogether(
    ['--schema-registry-cert-file', tls.certFile],
    ['--schema-registry-key-file', tls.keyFile],
  );
  if (login.usernameFile && login.tokenFile) {
    throw new Error(
      'give --schema-registry-username-file or --schema-registry-token-file, not both',
    );
  }
  const tlsFlag = firstFlag(tls);
  if (tlsFlag && urls.some((url) => url.startsWith('http:'))) {
    throw new Error(`${tlsFlag} needs --schema-registry to start with https://`);
  }
  // The files are read now, so that a bad one fails at startup, not at the first new schema.
  for (const file of Object.values(login)) if (file) readSecret(file);
  return { urls, ...login, ...new Certificates(tls).files };
}

/** The flag of the first file that is set. */
function firstFlag(files: Record<string, string | undefined>): string | undefined {
  const name = Object.keys(files).find((key) => files[key] !== undefined);
  return name && `--schema-registry-${name.replace('File', '-file')}`;
}
