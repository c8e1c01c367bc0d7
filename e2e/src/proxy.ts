import { Gatekeeper } from './gatekeeper.ts';
import { type Metrics, scrape } from './metrics.ts';
import { scratchDirectory } from './paths.ts';
import { reservePorts } from './ports.ts';
import { type Rules, writeRules } from './rule-files.ts';
import { waitFor } from './wait.ts';

export interface ProxyOptions {
  upstream: string;
  /** Written to a fresh directory. */
  rules?: Rules;
  /** An existing file or directory, in place of `rules`. */
  rulesPath?: string;
  /** In port order. 1, 2 and 3 by default. */
  brokerIds?: number[];
  /** The bootstrap port, to take the place of an earlier proxy. A free range by default. */
  port?: number;
  host?: string;
  /** Further flags. */
  args?: string[];
  env?: NodeJS.ProcessEnv;
  /** The kafka-gatekeeper.js of another build. */
  command?: string;
}

interface Status {
  revision: string;
  reloadError?: string;
  notices?: object[];
}

type Settings = ProxyOptions &
  Required<Pick<ProxyOptions, 'rulesPath' | 'brokerIds' | 'port' | 'host'>> & { adminPort: number };

/** `kafka-gatekeeper proxy`, from dist/. */
export class ProxyProcess extends Gatekeeper {
  readonly bootstrap: string;
  readonly port: number;
  readonly adminUrl: string;
  readonly rulesPath: string;
  readonly #settings: Settings;

  constructor(settings: Settings) {
    const { upstream, rulesPath, brokerIds, host, port, adminPort, args = [], env } = settings;
    const flags = {
      upstream,
      rules: rulesPath,
      listen: `${host}:${port}`,
      'admin-listen': `127.0.0.1:${adminPort}`,
      'broker-ids': brokerIds.join(),
    };
    const given = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
    super(['proxy', ...given, ...args], { env }, settings.command);
    this.bootstrap = flags.listen;
    this.port = port;
    this.adminUrl = `http://${flags['admin-listen']}`;
    this.rulesPath = rulesPath;
    this.#settings = settings;
  }

  brokerPort(id: number): number {
    const index = this.#settings.brokerIds.indexOf(id);
    if (index < 0) throw new Error(`The proxy has no port for broker ${id}`);
    return this.port + 1 + index;
  }

  async ready(): Promise<this> {
    await this.waitForLog(/"msg":"ready"/);
    return this;
  }

  metrics(): Promise<Metrics> {
    return scrape(this.adminUrl);
  }

  async status(): Promise<Status> {
    return (await (await fetch(`${this.adminUrl}/status`)).json()) as Status;
  }

  /** Writes rules that differ from the loaded ones, and resolves when they are in force. */
  async setRules(rules: Rules): Promise<void> {
    const { revision } = await this.status();
    writeRules(this.rulesPath, rules);
    await waitFor('a reload', async () => (await this.status()).revision !== revision).catch(() => {
      throw this.failure('has not loaded the new rules');
    });
  }

  /** Starts a fresh process with the same addresses and rules, once this one has ended. */
  async replacement(): Promise<ProxyProcess> {
    await this.exited;
    return new ProxyProcess(this.#settings).ready();
  }
}

/** Starts a proxy, and does not wait for it to be ready. */
export async function spawnProxy(options: ProxyOptions): Promise<ProxyProcess> {
  const { brokerIds = [1, 2, 3], host = '127.0.0.1', rules } = options;
  const rulesPath = options.rulesPath ?? scratchDirectory('rules');
  if (rules !== undefined) writeRules(rulesPath, rules);
  // With room for broker ids that a reload adds.
  const adminPort = await reservePorts(24);
  const port = options.port ?? adminPort + 1;
  return new ProxyProcess({ ...options, brokerIds, host, rulesPath, port, adminPort });
}

export async function startProxy(options: ProxyOptions): Promise<ProxyProcess> {
  return (await spawnProxy(options)).ready();
}
