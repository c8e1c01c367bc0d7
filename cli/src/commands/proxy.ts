import { Command, Option } from 'commander';
import type { ProxyConfig } from '@kafka-gatekeeper/proxy';
import { parseBrokerIds } from '@kafka-gatekeeper/proxy/broker-ids';
import { parseAddress, type Address } from '@kafka-gatekeeper/kafka';
import { parseBytes, parseCount, parseDurationMs, parseHost } from '../flag-values.ts';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';
import { topicPrefixOption } from '../topic-prefix-option.ts';
import {
  addUpstreamOptions,
  connectionOptions,
  parsedBy,
  requireTogether,
  type UpstreamFlags,
} from '../upstream-options.ts';

interface ProxyFlags extends UpstreamFlags, RegistryFlags {
  rules: string;
  gateway?: string;
  allowFrom?: string[];
  trustClientAddresses?: boolean;
  securedBy?: ProxyConfig['securedBy'];
  listen: Address;
  adminListen: Address;
  advertise?: string;
  brokerIds: number[];
  brokerAddressTemplate?: string;
  tlsCertFile?: string;
  tlsKeyFile?: string;
  tlsClientCaFile?: string;
  sniDomain?: string;
  relayCertFile?: string;
  relayKeyFile?: string;
  facility: string;
  topicPrefix: string;
  publishQuality?: boolean;
  sidecar?: boolean;
  logLevel: string;
  maxFrameBytes: number;
  maxBatchBytes: number;
  maxBatchRecords: number;
  maxBufferedBytes: number;
  maxConnections: number;
  maxOwners: number;
  ownerExpiry: number;
  frameTimeout: number;
  idleTimeout: number;
  drainTimeout: number;
  holdTimeout: number;
  acks0HoldTimeout: number;
}

/** Makes an option whose default is given as text, such as `64MiB`, and shown so in the help. */
function optionWithDefault<T>(
  flags: string,
  help: string,
  parse: (text: string) => T,
  initial: string,
): Option {
  return new Option(flags, help).argParser(parsedBy(parse)).default(parse(initial), initial);
}

export function proxyCommand(): Command {
  const command = new Command('proxy')
    .description('Relay Kafka clients, and check every record that they produce')
    .requiredOption('--rules <path>', 'a rule file, or a directory of them; reloaded on change')
    .option('--gateway <name>', 'apply only the resources with this spec.gateway')
    .addOption(
      optionWithDefault(
        '--admin-listen <host:port>',
        'serves /metrics, /healthz, /readyz and /status',
        parseAddress,
        '127.0.0.1:9464',
      ),
    )
    .addOption(
      new Option('--facility <name>', 'the zone, for audit reports')
        .env('KAFKA_GATEKEEPER_FACILITY')
        .default('unknown'),
    )
    .addOption(topicPrefixOption())
    .option(
      '--publish-quality',
      'send counts to the console (default: once the auditor has created their topic)',
    )
    .option(
      '--no-publish-quality',
      'never send them, but only heartbeats while a rule has monitors',
    )
    .option('--sidecar', 'this proxy stops with its one application, so that is no outage of ours')
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    );
  addAddressOptions(command);
  addUpstreamOptions(command);
  addTlsOptions(command);
  addRegistryOptions(command);
  addLimitOptions(command);
  return command.optionsGroup('Options:').action(serve);
}

function addAddressOptions(command: Command): void {
  command
    .optionsGroup('Addresses:')
    .addOption(
      optionWithDefault(
        '--listen <host:port>',
        'the bootstrap port; the broker ports follow it',
        parseAddress,
        '127.0.0.1:9192',
      ),
    )
    .option(
      '--allow-from <cidr,...>',
      'refuse clients outside these ranges and loopback',
      (text: string, earlier: string[] | undefined) => [...(earlier ?? []), ...text.split(',')],
    )
    .option(
      '--trust-client-addresses',
      'let the audit tell clients apart by address; only where nothing rewrites addresses',
    )
    .option(
      '--advertise <host>',
      'the host that clients are told (default: the one they reached)',
      parsedBy(parseHost),
    )
    .addOption(
      optionWithDefault(
        '--broker-ids <list>',
        'the ids that get a port, in port order',
        parseBrokerIds,
        '0-15',
      ),
    )
    .option(
      '--broker-address-template <host:port>',
      "brokers' addresses, with {id}, in place of discovery",
      parsedBy(parseTemplate),
    );
}

function addTlsOptions(command: Command): void {
  command
    .optionsGroup('TLS:')
    .option('--tls-cert-file <file>', 'serve TLS to clients with this certificate')
    .option('--tls-key-file <file>', 'its private key')
    .option('--tls-client-ca-file <file>', 'demand client certificates from these authorities')
    .option(
      '--sni-domain <domain>',
      'one port for all: bootstrap.DOMAIN and broker-ID.DOMAIN',
      parsedBy(parseHost),
    )
    .option('--relay-cert-file <file>', "the certificate shown to brokers on every client's behalf")
    .option('--relay-key-file <file>', 'its private key')
    .addOption(
      new Option(
        '--secured-by <what>',
        'a mesh encrypts and authenticates clients, or SASL authenticates them',
      ).choices(['mesh', 'sasl']),
    );
}

function addLimitOptions(command: Command): void {
  command
    .optionsGroup('Limits:')
    .addOption(optionWithDefault('--max-frame-bytes <size>', 'one request', parseBytes, '100MiB'))
    .addOption(
      optionWithDefault('--max-batch-bytes <size>', 'one batch, decompressed', parseBytes, '64MiB'),
    )
    .addOption(
      optionWithDefault(
        '--max-batch-records <count>',
        'records in one batch',
        parseCount,
        '250000',
      ),
    )
    .addOption(
      optionWithDefault(
        '--max-buffered-bytes <size>',
        'frames in transit, over all connections',
        parseBytes,
        '64MiB',
      ),
    )
    .addOption(
      optionWithDefault('--max-connections <count>', 'client connections', parseCount, '10000'),
    )
    .addOption(
      optionWithDefault('--max-owners <count>', 'owner labels for each topic', parseCount, '1000'),
    )
    .addOption(
      optionWithDefault(
        '--owner-expiry <time>',
        'until an idle owner loses its label',
        parseDurationMs,
        '1h',
      ),
    )
    .addOption(
      optionWithDefault(
        '--frame-timeout <time>',
        'silence inside a frame or a TLS handshake',
        parseDurationMs,
        '30s',
      ),
    )
    .addOption(
      optionWithDefault(
        '--idle-timeout <time>',
        'silence with no request in flight',
        parseDurationMs,
        '11m',
      ),
    )
    .addOption(
      optionWithDefault(
        '--drain-timeout <time>',
        'for responses in flight, after SIGTERM',
        parseDurationMs,
        '20s',
      ),
    )
    .addOption(
      optionWithDefault(
        '--hold-timeout <time>',
        'for a schema that an enforcing rule needs; then the producer retries',
        parseDurationMs,
        '15s',
      ),
    )
    .addOption(
      optionWithDefault(
        '--acks0-hold-timeout <time>',
        'the same with acks=0; then the batch is lost',
        parseDurationMs,
        '5m',
      ),
    );
}

function parseTemplate(text: string): string {
  if (!text.includes('{id}')) throw new Error('it must hold {id}, as in kafka-{id}.kafka:9092');
  parseAddress(text.replaceAll('{id}', '1'));
  return text;
}

function configOf(flags: ProxyFlags): ProxyConfig {
  const { tlsCertFile, tlsKeyFile, relayCertFile, relayKeyFile, upstreamCaFile } = flags;
  requireTogether(['--tls-cert-file', tlsCertFile], ['--tls-key-file', tlsKeyFile]);
  requireTogether(['--relay-cert-file', relayCertFile], ['--relay-key-file', relayKeyFile]);
  if (!tlsCertFile && (flags.sniDomain ?? flags.tlsClientCaFile)) {
    throw new Error(
      `${flags.sniDomain ? '--sni-domain' : '--tls-client-ca-file'} needs --tls-cert-file`,
    );
  }
  if (flags.listen.port === 0)
    throw new Error('--listen needs a fixed port, since the broker ports follow it');
  const upstreamTls = flags.upstreamTls ?? relayCertFile !== undefined;
  const upstream = connectionOptions({ ...flags, upstreamTls }, 'kafka-gatekeeper-proxy');
  return {
    ...flags,
    upstream,
    relayTls: upstream.tls && {
      caFile: upstreamCaFile,
      certFile: relayCertFile,
      keyFile: relayKeyFile,
    },
    clientTls: tlsCertFile
      ? { caFile: flags.tlsClientCaFile, certFile: tlsCertFile, keyFile: tlsKeyFile }
      : undefined,
    schemaRegistry: registrySettings(flags),
    rulesPath: flags.rules,
    limits: {
      ...flags,
      ownerExpiryMs: flags.ownerExpiry,
      frameTimeoutMs: flags.frameTimeout,
      idleTimeoutMs: flags.idleTimeout,
      drainTimeoutMs: flags.drainTimeout,
      holdTimeoutMs: flags.holdTimeout,
      acks0HoldTimeoutMs: flags.acks0HoldTimeout,
    },
  };
}

async function serve(flags: ProxyFlags): Promise<void> {
  const config = configOf(flags);
  const { ProxyServer } = await import('@kafka-gatekeeper/proxy');
  const proxy = await ProxyServer.start(config);
  // Each handler runs once, so the same signal a second time ends the process without draining.
  await new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
  await proxy.stop();
  process.exit(0);
}
