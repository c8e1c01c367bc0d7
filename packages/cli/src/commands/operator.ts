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
    .action(async (options: OperatorOptions) => {
      const stop = new AbortController();
      for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
      const { runOperator } = await import('@kafka-gatekeeper/operator');
      await runOperator(options, stop.signal);
    });
}
