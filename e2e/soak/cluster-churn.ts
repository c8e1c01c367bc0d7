/** What happens on Kubernetes in a round. Each step may be repeated after a failure. */
import { writeFileSync } from 'node:fs';
import { costSpec, policy, rule } from '../kubernetes/kubectl.ts';
import { waitFor } from '../src/index.ts';
import { callHttps } from './control-plane.ts';
import { type PodPlan, podPath, RELEASE } from './kubelet.ts';
import { ACTIONS, DEAD_LETTERS, type System } from './system.ts';

const HOME = `/apis/kafka-gatekeeper.io/v1alpha1/namespaces/${RELEASE}`;
/** How many rules come and go beside the four that stay. */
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

/** Every edition compiles to other code, and gives the same verdicts. */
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

/** Edits one rule, adds one with a new name, and deletes an old one. Every third new one is wrong. */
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

/** To the operator this is a rollout. The processes behind the pods stay, to be watched. */
export async function replacePods(system: System, turn: number): Promise<void> {
  for (const pod of gatewayPods(system, turn)) await system.kubelet.runPod(pod);
  for (const pod of gatewayPods(system, turn - 1)) await system.plane.delete(podPath(pod));
}

/** A pod with a sidecar starts in a new namespace, and the last one ends. */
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

  // With no Service network, the API server cannot call the webhook itself.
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

/** A rival takes the lease and lets it lapse, so that the operator ends a term and begins one. */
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
