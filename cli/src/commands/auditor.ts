import { parseAddress, type Address } from '@kafka-gatekeeper/kafka';
import { Command, Option } from 'commander';
import { accessOptions, addConsoleOptions, type ConsoleFlags } from '../console-options.ts';
import { parseCount } from '../flag-values.ts';
import { addRegistryOptions, registrySettings, type RegistryFlags } from '../registry-options.ts';
import { topicPrefixOption } from '../topic-prefix-option.ts';
import {
  addUpstreamOptions,
  connectionOptions,
  parsedBy,
  type UpstreamFlags,
} from '../upstream-options.ts';

interface AuditorFlags extends UpstreamFlags, RegistryFlags, ConsoleFlags {
  rules?: string;
  gateway?: string;
  listen: Address;
  adminListen?: Address;
  topicPrefix: string;
  facility?: string;
  readRate: number;
  monitorMemory: number;
  logLevel: string;
}

function positiveNumber(text: string): number {
  if (!(Number(text) > 0)) throw new Error('it must be a number above 0');
  return Number(text);
}

export function auditorCommand(): Command {
  const command = new Command('auditor').description(
    'Audit delivery, run monitors, and serve the web console',
  );
  addUpstreamOptions(command)
    .option('--rules <path>', 'file or directory with AuditPolicies and rules; reloads live')
    .option('--gateway <name>', 'apply only the resources of this gateway')
    .addOption(
      new Option('--listen <host:port>', 'address of the console and the API')
        .argParser(parsedBy(parseAddress))
        .default(parseAddress('127.0.0.1:8080'), '127.0.0.1:8080'),
    )
    .option(
      '--admin-listen <host:port>',
      'serve /metrics, /status, /healthz and /readyz here alone, with no login (default: at --listen)',
      parsedBy(parseAddress),
    )
    .addOption(topicPrefixOption())
    .addOption(
      new Option('--facility <zone>', 'where this replica runs').env('KAFKA_GATEKEEPER_FACILITY'),
    )
    .option('--read-rate <MiB/s>', 'limit on reading audited topics', parsedBy(positiveNumber), 16)
    .option('--monitor-memory <MiB>', 'memory for all monitors together', parsedBy(parseCount), 512)
    .addOption(
      new Option('--log-level <level>', 'least severity to log')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    );
  addRegistryOptions(command);
  return addConsoleOptions(command).action(async (flags: AuditorFlags) => {
    const { startAuditor } = await import('../start-auditor.ts');
    const auditor = await startAuditor({
      connection: connectionOptions(flags, 'kafka-gatekeeper-auditor'),
      schemaRegistry: registrySettings(flags),
      rulesPath: flags.rules,
      gateway: flags.gateway,
      listen: flags.listen,
      adminListen: flags.adminListen,
      access: accessOptions(flags),
      console: flags.console,
      grafanaUrl: flags.grafanaUrl,
      topicPrefix: flags.topicPrefix,
      facility: flags.facility ?? '',
      readBytesPerSecond: flags.readRate * 2 ** 20,
      monitorMemoryBytes: flags.monitorMemory * 2 ** 20,
      logLevel: flags.logLevel,
    });
    for (const signal of ['SIGTERM', 'SIGINT']) {
      process.once(signal, () => void auditor.stop().finally(() => process.exit(0)));
    }
    const failure = await auditor.failed;
    await auditor.stop();
    throw failure;
  });
}
