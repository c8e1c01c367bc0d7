/** kubectl and helm, bound to the cluster that `with-cluster` names. */
import { join } from 'node:path';
import { type Finished, ROOT, run, type RunOptions } from '../src/index.ts';

export function setting(name: 'E2E_KUBECONFIG' | 'E2E_IMAGE' | 'E2E_HOST'): string {
  const value = process.env[name];
  if (value) return value;
  throw new Error(`${name} is not set. Run this through "make e2e".`);
}

/** Whether the cluster is the one that `./cluster` started, whose machines tests may break. */
export const OWN_CLUSTER = process.env.E2E_OWN_CLUSTER === '1';

export async function cluster(...args: string[]): Promise<string> {
  return (await run(join(ROOT, 'e2e/kubernetes/cluster'), args)).stdout;
}

function tool(name: string): (args: string | string[], options?: RunOptions) => Promise<Finished> {
  return (args, options) => {
    const env = { KUBECONFIG: setting('E2E_KUBECONFIG') };
    return run(name, typeof args === 'string' ? args.split(' ') : args, { ...options, env });
  };
}

/**
 * `kubectl` and `helm` take their arguments as a list, or as one string that is split at spaces.
 */
export const kubectl = tool('kubectl');
export const helm = tool('helm');

/** Runs a shell command from the repository's root, as a user would type it. */
export function shell(command: string, options?: RunOptions): Promise<Finished> {
  return tool('bash')(['-ec', command], { ...options, cwd: ROOT });
}

interface Condition {
  type: string;
  status: string;
  reason: string;
  message: string;
}

/** A Kubernetes object, with only the fields that the test helpers read. */
export interface Item {
  metadata: { name: string; namespace: string; uid: string; deletionTimestamp?: string };
  spec: { nodeName: string; holderIdentity?: string; clusterIP: string };
  status: {
    podIP: string;
    containerStatuses: { containerID: string; restartCount: number }[];
    conditions?: Condition[];
    loadBalancer: { ingress?: { ip?: string; hostname?: string }[] };
  };
}

export async function get<T = Item>(what: string): Promise<T> {
  return JSON.parse((await kubectl(`get ${what} -o json`)).stdout) as T;
}

export async function list<T = Item>(what: string): Promise<T[]> {
  return (await get<{ items: T[] }>(what)).items;
}

export function apply(objects: object[], options: RunOptions = {}): Promise<Finished> {
  const input = JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects });
  return kubectl('apply --server-side -f -', { ...options, input });
}

export async function waitUntil(condition: string, namespace: string, what: string): Promise<void> {
  await kubectl(`wait --for=condition=${condition} --timeout=180s -n ${namespace} ${what}`);
}

export function isReady({ metadata, status }: Item): boolean {
  const ready = status.conditions?.find(({ type }) => type === 'Ready');
  return ready?.status === 'True' && !metadata.deletionTimestamp;
}

/** The securityContext that a restricted namespace demands of a container. */
export const RESTRICTED = {
  runAsNonRoot: true,
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

export function restrictedNamespace(name: string): object {
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name, labels } };
}

const resource =
  (kind: string) =>
  (namespace: string, name: string, spec: object): object => ({
    apiVersion: 'kafka-gatekeeper.io/v1alpha1',
    kind,
    metadata: { namespace, name },
    spec,
  });

export const rule = resource('GatekeeperRule');
export const policy = resource('AuditPolicy');

export function configMap(namespace: string, name: string, data: Record<string, string>): object {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace, name }, data };
}

export function secret(
  namespace: string,
  name: string,
  stringData: Record<string, string>,
): object {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData };
}

export async function conditionOf(type: string, what: string): Promise<Condition> {
  return (await get(what)).status.conditions!.find((condition) => condition.type === type)!;
}

/** A rule for the records of e2e/kafka/billing.ts. */
export function costSpec(topic: string, expression = 'cost >= 0'): object {
  return {
    topics: [topic],
    owner: { key: 'team' },
    fields: [{ name: 'cost', type: 'double', rule: expression }],
  };
}

/** A rule for the same records, whose team must be in a list. */
export function teamListSpec(topic: string, teams: object): object {
  const fields = [{ name: 'team', type: 'string', rule: 'team in lists.teams' }];
  return { topics: [topic], owner: { key: 'team' }, lists: { teams }, fields };
}

/** Applies one resource, and returns when `kubectl wait` does. */
export async function applyAndWait(object: object, condition = 'Ready'): Promise<void> {
  const { kind, metadata } = object as Item & { kind: string };
  await apply([object]);
  await waitUntil(condition, metadata.namespace, `${kind}/${metadata.name}`);
}
