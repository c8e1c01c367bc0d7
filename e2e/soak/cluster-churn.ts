/**
 * The steps of the soak test that change Kubernetes objects. Each is safe to repeat after a
 * failure.
 */
import { writeFileSync } from 'node:fs';
import { costSpec, policy, rule } from '../kubernetes/kubectl.ts';
import { waitFor } from '../src/index.ts';
import { callHttps } from './control-plane.ts';
import { type PodPlan, podPath, RELEASE } from './kubelet.ts';
import { ACTIONS, DEAD_LETTERS, type System } from './system.ts';

const HOME = `/apis/kafka-gatekeeper.io/v1alpha1/namespaces/${RELEASE}`;
/** How many short-lived rules exist at a time, besides the four permanent ones. */
const PASSING_RULES = 10;

interface Stated {
  metadata: { generation: number };
  status?: { conditions: { type: string; status: string; observedGeneration: number }[] };
}

function reach({ plane, kubelet }: System, path: string, wanted: string): Promise<unknown> {
  const holds = async (): Promise<boolean | undefined> => {
    await kubelet.mountRules();
    const { metadata, status } = await plane.get<Stated>(path);
    const condition = status?.conditions.find(({ type }) => type === wanted);
    return condition?.status === 'True' && condition.observedGeneration === metadata.generation;
  };
  return waitFor(`${path} to be ${wanted}`, holds, { intervalMs: 400 });
}

async function applyRule({ plane }: System, name: string, spec: object): Promise<string> {
  const path = `${HOME}/gatekeeperrules/${name}`;
  await plane.apply(path, rule(RELEASE, name, spec));
  return path;
}

/**
 * Each edition has a different expression, so the rule is compiled again, but finds the same
 * records bad.
 */
function applyEdition(system: System, action: string, edition: number): Promise<string> {
  return applyRule(system, action.toLowerCase(), {
    ...costSpec(action, `cost >= 0 && cost < ${1000 + edition}`),
    action,
    deadLetter: { topic: DEAD_LETTERS },
  });
}

function gatewayPods({ proxy, tlsProxy, auditorUrl }: System, generation: number): PodPlan[] {
  return [proxy.adminUrl, tlsProxy.adminUrl, auditorUrl].map((url, index) => ({
    namespace: RELEASE,
    name: `pod-${index}-${generation}`,
    component: url === auditorUrl ? 'auditor' : 'proxy',
    port: Number(new URL(url).port),
  }));
}

export async function deploy(system: System): Promise<void> {
  await replacePods(system, 0);
  const audit = `${HOME}/auditpolicies/all`;
  await system.plane.apply(audit, policy(RELEASE, 'all', { topics: ACTIONS }));
  const rules = await Promise.all(ACTIONS.map((action) => applyEdition(system, action, 0)));
  for (const path of [audit, ...rules]) await reach(system, path, 'Ready');
}

/**
 * Edits one rule, adds one with a new name, and deletes an old one. Every third new rule is
 * invalid.
 */
export async function changeRules(system: System, turn: number): Promise<void> {
  const isWrong = turn % 3 === 0;
  const expression = isWrong ? `price${turn} > 0` : `string(cost).matches("^${turn}[0-9.]*$")`;
  const [edited, added] = await Promise.all([
    applyEdition(system, ACTIONS[turn % ACTIONS.length]!, turn),
    applyRule(system, `passing-${turn}`, costSpec(`passing-${turn}`, expression)),
    system.plane.delete(`${HOME}/gatekeeperrules/passing-${turn - PASSING_RULES}`),
  ]);
  await reach(system, added, isWrong ? 'Stalled' : 'Ready');
  await reach(system, edited, 'Ready');
}

/**
 * Replaces the Pod objects, which the operator sees as a rollout. The real processes keep running,
 * so that their memory can be measured.
 */
export async function replacePods(system: System, turn: number): Promise<void> {
  for (const pod of gatewayPods(system, turn)) await system.kubelet.runPod(pod);
  for (const pod of gatewayPods(system, turn - 1)) await system.plane.delete(podPath(pod));
}

/** Starts a pod with a sidecar in a new namespace, and deletes the previous such pod. */
export async function moveSidecar(system: System, turn: number): Promise<void> {
  const { plane, kubelet, proxy, webhookUrl } = system;
  const port = Number(new URL(proxy.adminUrl).port);
  const podIn = (namespace: string): PodPlan => ({
    namespace,
    name: 'application',
    component: 'sidecar',
    port,
  });
  const name = `team-${turn}`;
  const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
  await plane.apply(`/api/v1/namespaces/${name}`, namespace);

  // The test calls the webhook itself, because the API server has no Service network through which
  // to reach it.
  const { webhooks } = await plane.get<{ webhooks: [{ clientConfig: { caBundle: string } }] }>(
    `/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/${RELEASE}-default`,
  );
  const ca = Buffer.from(webhooks[0].clientConfig.caBundle, 'base64');
  const { status } = await callHttps(
    webhookUrl,
    { method: 'POST', ca, servername: `${RELEASE}-operator.${RELEASE}.svc` },
    { request: { uid: name, namespace: name, object: { spec: { containers: [] } } } },
  );
  if (status !== 200) throw new Error(`the webhook answered ${status}`);

  await kubelet.runPod(podIn(name));
  await plane.delete(podPath(podIn(`team-${turn - 1}`)));
  const copy = `/api/v1/namespaces/${name}/configmaps/${RELEASE}-default-sidecar-addressing`;
  await waitFor(`the rules in ${name}`, () => plane.get(copy), { intervalMs: 400 });
}

/**
 * Gives the Lease to another holder and lets it expire, so that the operator loses the leadership
 * and regains it.
 */
export async function deposeLeader({ plane }: System): Promise<void> {
  const lease = `/apis/coordination.k8s.io/v1/namespaces/${RELEASE}/leases/${RELEASE}-operator`;
  await plane.merge(lease, { spec: { holderIdentity: 'rival', leaseDurationSeconds: 1 } });
  const isBack = async (): Promise<boolean> =>
    (await plane.get<{ spec: { holderIdentity: string } }>(lease)).spec.holderIdentity !== 'rival';
  await waitFor('the operator to lead again', isBack, { intervalMs: 500 });
}

export async function rotateCertificate({ authority, identity }: System): Promise<void> {
  const { cert, key } = await authority.issue('gateway');
  writeFileSync(identity.certFile, cert);
  writeFileSync(identity.keyFile, key);
}
