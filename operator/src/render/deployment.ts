import type { V1Container, V1Deployment } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { labels, nameOf, selectorLabels } from '../config/names.ts';
import { type Manifest, typeMeta } from '../kube/objects.ts';
import type { Invocation } from './invocation.ts';

interface DeploymentParts {
  annotations?: Record<string, string>;
  replicas: number;
  container: V1Container;
  invocation: Invocation;
  graceSeconds: number;
  zonesRequired: boolean;
}

export function renderDeployment(
  config: Config,
  component: 'proxy' | 'auditor',
  { annotations, replicas, container, invocation, graceSeconds, zonesRequired }: DeploymentParts,
): Manifest<V1Deployment> {
  const workload = config.values[component];
  const matchLabels = selectorLabels(config, component);
  const spread = {
    maxSkew: 1,
    labelSelector: { matchLabels },
    // Without this, a rollout counts the pods that it is about to remove, and ends up lopsided.
    matchLabelKeys: ['pod-template-hash'],
    // Without this, a dead zone still counts as empty, and the replacement stays Pending.
    nodeTaintsPolicy: 'Honor',
    whenUnsatisfiable: 'ScheduleAnyway',
  };
  return {
    ...typeMeta('Deployment'),
    metadata: {
      name: nameOf(config, component),
      namespace: config.namespace,
      labels: labels(config, component),
      annotations,
    },
    spec: {
      replicas,
      selector: { matchLabels },
      strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: '25%' } },
      template: {
        metadata: {
          labels: { ...workload.podLabels, ...labels(config, component) },
          annotations: { ...workload.podAnnotations, ...invocation.annotations },
        },
        spec: {
          automountServiceAccountToken: false,
          enableServiceLinks: false,
          terminationGracePeriodSeconds: graceSeconds,
          imagePullSecrets: config.values.image.pullSecrets.map((name) => ({ name })),
          priorityClassName: workload.priorityClassName || undefined,
          nodeSelector: workload.nodeSelector,
          tolerations: workload.tolerations,
          affinity: workload.affinity,
          topologySpreadConstraints: [
            {
              ...spread,
              topologyKey: 'topology.kubernetes.io/zone',
              ...(zonesRequired && { whenUnsatisfiable: 'DoNotSchedule' }),
            },
            { ...spread, topologyKey: 'kubernetes.io/hostname' },
          ],
          containers: [container],
          volumes: invocation.volumes(),
        },
      },
    },
  };
}
