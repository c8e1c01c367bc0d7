/** Proxies and an auditor with its console, on own topics. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ADMIN_TOKEN, Auditor, AuditStack } from '../kafka/audit/stack.ts';
import { Gatekeeper, kafkaJs, reservePorts, scratchDirectory, waitFor } from '../src/index.ts';

export { ADMIN_TOKEN };
export const VIEWER_TOKEN = 'a-viewer-token-for-the-console-tests';

export function secretFile(text: string): string {
  const file = join(scratchDirectory('secret'), 'secret');
  writeFileSync(file, text);
  return file;
}

export class Console extends Auditor {
  /** As the admin, unless `token` says otherwise. */
  async call<Body = Record<string, unknown>>(
    method: string,
    path: string,
    body?: unknown,
    token: string | null = ADMIN_TOKEN,
  ): Promise<{ status: number; body: Body }> {
    const headers = {
      'content-type': 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, body: (await response.json()) as Body };
  }

  async read<Body = Record<string, unknown>>(path: string): Promise<Body> {
    return (await this.call<Body>('GET', path)).body;
  }
}

export class ConsoleStack extends AuditStack {
  readonly tokenFlags = [
    `--admin-token-file=${secretFile(`${ADMIN_TOKEN} platform-admin\n`)}`,
    `--viewer-token-file=${secretFile(VIEWER_TOKEN)}`,
  ];

  constructor(upstream: string, rules: object[]) {
    // An empty file would be an error. This says that there are no rules.
    super(upstream, rules.length > 0 ? rules : [{ Topics: [] }]);
  }

  /** Resolves once it listens, whether or not it can reach Kafka. */
  async spawnConsole(args = this.tokenFlags, port?: number): Promise<Console> {
    const listen = `127.0.0.1:${port ?? (await reservePorts())}`;
    const flags = [
      `--upstream=${this.upstream}`,
      `--rules=${this.rulesPath}`,
      `--topic-prefix=${this.prefix}`,
    ];
    const process = this.own(new Gatekeeper(['auditor', ...flags, `--listen=${listen}`, ...args]));
    await process.waitForLog(/"msg":"ready"/);
    return new Console(process, `http://${listen}`);
  }

  /** Resolves once it has read its topics. */
  async console(args?: string[], port?: number): Promise<Console> {
    const started = await this.spawnConsole(args, port);
    for (const path of ['/quality', '/changes', '/audit']) {
      await waitFor(path, async () => (await started.read(path)).stale === false);
    }
    return started;
  }
}

/** One request, with the values dealt out over the first `partitions`. */
export async function sendValues(
  bootstrap: string,
  topic: string,
  values: readonly string[],
  { clientId = 'billing-export', partitions = 1 } = {},
): Promise<void> {
  const producer = kafkaJs(bootstrap, { clientId }).producer();
  await producer.connect();
  const messages = values.map((value, index) => ({ value, partition: index % partitions }));
  await producer.send({ topic, messages });
  await producer.disconnect();
}

/** Kafka lets one fetch through in each window of its throttle, so a long one holds a move still. */
export const PATIENT_BROKERS = {
  'replication.quota.window.size.seconds': 60,
  'broker.session.timeout.ms': 60_000,
};
