/** etcd and a Kubernetes API server on loopback. No nodes and no controllers, so it needs no root. */
import { randomUUID } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { request, type RequestOptions } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import {
  type Authority,
  Child,
  reservePorts,
  run,
  scratchDirectory,
  toolsDirectory,
  waitFor,
} from '../src/index.ts';

const PACKAGES = ['kubernetes-server=1.34', 'kubernetes-helm', 'etcd'];

export const flagsOf = (flags: Record<string, string | number>): string[] =>
  Object.entries(flags).map(([name, value]) => `--${name}=${value}`);

export async function callHttps(
  url: string,
  options: RequestOptions,
  body?: object,
): Promise<{ status: number; answer: string }> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { signal: AbortSignal.timeout(60_000), ...options }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
  return { status: response.statusCode!, answer: await text(response) };
}

export class ControlPlane {
  readonly #server: string;
  readonly #authority: Authority;
  readonly #programs = join(toolsDirectory(), 'control-plane/bin');
  readonly #directory = scratchDirectory('control-plane');
  readonly #adminToken = randomUUID();

  private constructor(port: number, authority: Authority) {
    this.#server = `https://127.0.0.1:${port}`;
    this.#authority = authority;
  }

  static async start(authority: Authority): Promise<ControlPlane> {
    const port = await reservePorts(3);
    const plane = new ControlPlane(port, authority);
    await plane.#install();
    await plane.#start(port);
    return plane;
  }

  async get<T>(path: string): Promise<T> {
    return JSON.parse(await this.#call('GET', path)) as T;
  }

  async create<T>(path: string, object: object): Promise<T> {
    return JSON.parse(await this.#call('POST', path, object, 'application/json')) as T;
  }

  async apply(path: string, object: object): Promise<void> {
    const target = `${path}?fieldManager=soak&force=true`;
    await this.#call('PATCH', target, object, 'application/apply-patch+yaml');
  }

  async merge(path: string, patch: object): Promise<void> {
    await this.#call('PATCH', path, patch, 'application/merge-patch+json');
  }

  async delete(path: string): Promise<void> {
    await this.#call('DELETE', path);
  }

  async helm(args: string[]): Promise<void> {
    const kubeconfig = this.kubeconfig(this.#adminToken);
    await run(join(this.#programs, 'helm'), [...args, '--kubeconfig', kubeconfig], {
      env: { KUBECACHEDIR: this.#directory },
    });
  }

  /** Writes a kubeconfig that logs in with this token, and returns its path. */
  kubeconfig(token: string): string {
    const cluster = { server: this.#server, 'certificate-authority': this.#authority.caFile };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'soak', cluster }],
      users: [{ name: 'soak', user: { token } }],
      contexts: [{ name: 'soak', context: { cluster: 'soak', user: 'soak' } }],
      'current-context': 'soak',
    };
    const file = join(this.#directory, `${randomUUID()}.json`);
    writeFileSync(file, JSON.stringify(config), { mode: 0o600 });
    return file;
  }

  async #call(method: string, path: string, body?: object, type?: string): Promise<string> {
    const headers = {
      authorization: `Bearer ${this.#adminToken}`,
      ...(type && { 'content-type': type }),
    };
    const options = { method, headers, ca: this.#authority.cert };
    const { status, answer } = await callHttps(this.#server + path, options, body);
    if (status < 300 || (method === 'DELETE' && status === 404)) return answer;
    throw new Error(`${method} ${path} answered ${status}: ${answer}`);
  }

  async #install(): Promise<void> {
    if (existsSync(join(this.#programs, 'kube-apiserver'))) return;
    console.error('Installing the Kubernetes API server into .tools/ (first run only)');
    const into = ['-p', join(this.#programs, '..'), '--override-channels', '-c', 'conda-forge'];
    await run('micromamba', ['create', '-q', '-y', ...into, ...PACKAGES]);
  }

  async #start(port: number): Promise<void> {
    const [store, peer] = [`http://127.0.0.1:${port + 1}`, `http://127.0.0.1:${port + 2}`];
    const etcd = new Child(
      join(this.#programs, 'etcd'),
      flagsOf({
        'data-dir': join(this.#directory, 'etcd'),
        'listen-client-urls': store,
        'advertise-client-urls': store,
        'listen-peer-urls': peer,
        'unsafe-no-fsync': 'true',
      }),
    );
    await etcd.waitForLine(/ready to serve client requests/);

    const { certFile, keyFile } = await this.#authority.issue('apiserver');
    const tokens = join(this.#directory, 'tokens.csv');
    writeFileSync(tokens, `${this.#adminToken},admin,admin,system:masters\n`);
    const server = new Child(
      join(this.#programs, 'kube-apiserver'),
      flagsOf({
        'etcd-servers': store,
        'bind-address': '127.0.0.1',
        'advertise-address': '127.0.0.1',
        'endpoint-reconciler-type': 'none',
        'secure-port': port,
        'tls-cert-file': certFile,
        'tls-private-key-file': keyFile,
        'token-auth-file': tokens,
        'authorization-mode': 'RBAC',
        // No controller manager runs here, so namespaces lack the default ServiceAccount that this
        // plugin requires.
        'disable-admission-plugins': 'ServiceAccount',
        'service-cluster-ip-range': '10.96.0.0/24',
        'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
        'service-account-key-file': certFile,
        'service-account-signing-key-file': keyFile,
      }),
    );
    const isReady = async (): Promise<unknown> => !server.running || this.#call('GET', '/readyz');
    await waitFor('the API server', isReady, { intervalMs: 500, timeoutMs: 300_000 });
    if (!server.running) throw server.failure('ended early');
  }
}
