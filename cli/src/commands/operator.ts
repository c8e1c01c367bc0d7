import type { OperatorOptions } from '@kafka-gatekeeper/operator';
import { Command, InvalidArgumentError } from 'commander';

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError('It must be a port number.');
}

export function operatorCommand(): Command {
  return new Command('operator')
    .description('Run a gateway on Kubernetes. The Helm chart starts this.')
    .option(
      '--config <file>',
      'the file that the chart renders',
      '/etc/kafka-gatekeeper/config.json',
    )
    .option('--kubeconfig <file>', "credentials to use in place of the pod's service account")
    .option('--admin-port <port>', 'serves /metrics, /healthz and /readyz', parsePort, 8081)
    .option('--webhook-port <port>', 'serves the sidecar webhook', parsePort, 9443)
    .option(
      '--check-upgrade',
      'change nothing; exit 1 if taking over would drop a rule or a client',
    )
    .action(async (options: OperatorOptions & { checkUpgrade?: boolean }) => {
      const stop = new AbortController();
      for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
      const { findUpgradeObstacles, runOperator } = await import('@kafka-gatekeeper/operator');
      if (!options.checkUpgrade) return runOperator(options, stop.signal);
      const obstacles = await findUpgradeObstacles(options, stop.signal);
      console.log(obstacles ?? 'Nothing stands in the way of the upgrade.');
      process.exitCode = obstacles ? 1 : 0;
    });
}
