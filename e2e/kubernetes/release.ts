import { join } from 'node:path';
import { type LoadedStatus, loadedStatus } from '@kafka-gatekeeper/crds';
import { type Labels, type Metrics, ROOT, scrape, waitFor } from '../src/index.ts';
import {
  cluster,
  get,
  helm,
  isReady,
  type Item,
  kubectl,
  list,
  OWN_CLUSTER,
  setting,
} from './kubectl.ts';

export const CHART = join(ROOT, 'charts/kafka-gatekeeper');
export const BALANCER_IP = '10.98.0.1';

export function imageValues(): { image: { repository: string; tag: string } } {
  const [, repository = '', tag = ''] = /^(.*):([^:]+)$/.exec(setting('E2E_IMAGE')) ?? [];
  return { image: { repository, tag } };
}

export async function statusOf(pod: Item): Promise<LoadedStatus> {
  const response = await fetch(`http://${pod.status.podIP}:9464/status`);
  return loadedStatus.parse(await response.json());
}

/** Sends a signal to a pod's process from its node, to simulate a crash or a freeze. */
export async function signalPod({ spec, status }: Item, signal: string): Promise<void> {
  const id = status.containerStatuses[0]!.containerID.replace('containerd://', '');
  await cluster('on', spec.nodeName, 'ctr', '-n', 'k8s.io', 'task', 'kill', '-s', signal, id);
}

/** One installation of the chart, in a namespace of the same name. */
export class Release {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  async install(values: object): Promise<void> {
    const input = JSON.stringify({ ...imageValues(), ...values });
    await helm(['install', this.name, CHART, '-n', this.name, '-f', '-'], { input });
  }

  async upgrade(values: object): Promise<void> {
    const args = ['upgrade', this.name, CHART, '-n', this.name, '--reuse-values', '-f', '-'];
    await helm(args, { input: JSON.stringify(values) });
  }

  async token(role: 'admin' | 'viewer'): Promise<string> {
    const secret = `secret ${this.name}-${role}-token -n ${this.name}`;
    return atob((await get<{ data: { token: string } }>(secret)).data.token);
  }

  /** The auditor's Service, to which the Ingress leads too. */
  async consoleUrl(): Promise<string> {
    const { spec } = await get(`service ${this.name}-auditor -n ${this.name}`);
    return `http://${spec.clusterIP}:8080`;
  }

  async uninstall(): Promise<void> {
    await helm(`uninstall ${this.name} -n ${this.name}`);
  }

  pods(component: string): Promise<Item[]> {
    return list(`pods -n ${this.name} -l kafka-gatekeeper.io/component=${component}`);
  }

  async readyPods(component: string): Promise<Item[]> {
    return (await this.pods(component)).filter(isReady);
  }

  /** Resolves when a Deployment exists and has only ready pods of its newest template. */
  async rolledOut(component: string): Promise<void> {
    const deployment = `deployment/${this.name}-${component} -n ${this.name}`;
    await waitFor(deployment, () => get(deployment), { intervalMs: 500, timeoutMs: 180_000 });
    await kubectl(`rollout status ${deployment} --timeout=240s`);
  }

  service(): Promise<Item> {
    return get(`service ${this.name} -n ${this.name}`);
  }

  /**
   * Sets the Service's load balancer address, as a cloud controller would. Undefined leaves it
   * pending.
   */
  async assignAddress(ingress: { ip: string } | { hostname: string } | undefined): Promise<void> {
    const patch = JSON.stringify({
      status: { loadBalancer: { ingress: ingress ? [ingress] : null } },
    });
    await kubectl(
      `patch service ${this.name} -n ${this.name} --subresource status --type merge -p ${patch}`,
    );
  }

  /** The load balancer's bootstrap address, once every proxy advertises it. */
  async expose(ip = BALANCER_IP): Promise<string> {
    if (OWN_CLUSTER) await this.assignAddress({ ip });
    const host = await waitFor('the load balancer', async () => {
      const [ingress] = (await this.service()).status.loadBalancer.ingress ?? [];
      const address = ingress?.hostname ?? ingress?.ip;
      return (await this.statuses()).every(({ advertise }) => advertise === address) && address;
    });
    return `${host}:9092`;
  }

  async statuses(): Promise<LoadedStatus[]> {
    return Promise.all((await this.readyPods('proxy')).map(statusOf));
  }

  /** A counter, summed over the proxies. */
  async sum(metric: string, labels: Labels): Promise<number> {
    const pods = await this.readyPods('proxy');
    const scrapes = await Promise.all(
      pods.map(({ status }) => scrape(`http://${status.podIP}:9464`)),
    );
    return scrapes.reduce((total, metrics) => total + metrics.sum(metric, labels), 0);
  }

  /** The operator pods whose metrics say that they are the leader. */
  async leaders(): Promise<{ pod: Item; metrics: Metrics }[]> {
    const pods = await this.readyPods('operator');
    const all = await Promise.all(
      pods.map(async (pod) => ({ pod, metrics: await scrape(`http://${pod.status.podIP}:8081`) })),
    );
    return all.filter(({ metrics }) => metrics.sum('operator_leader') === 1);
  }

  leader(): Promise<{ pod: Item; metrics: Metrics }> {
    return waitFor('a leader', async () => (await this.leaders())[0], { intervalMs: 300 });
  }

  /**
   * The leader's writes to the API server so far, by resource, without the renewals of its Lease.
   */
  async writes(): Promise<Record<string, number>> {
    const { metrics } = await this.leader();
    const { leases: _, ...writes } = metrics.sumBy('resource', 'operator_writes_total');
    return writes;
  }

  /** What to print when a test has failed. */
  async describe(): Promise<string> {
    const logs = `logs -n ${this.name} -l kafka-gatekeeper.io/gateway --prefix --tail=25 --ignore-errors`;
    const outputs = await Promise.all(
      ['get pods -A -o wide', 'get kafka-gatekeeper -A -o wide', logs].map((args) =>
        kubectl(args, { mayFail: true }),
      ),
    );
    return outputs.map(({ stdout }) => stdout).join('\n');
  }
}
