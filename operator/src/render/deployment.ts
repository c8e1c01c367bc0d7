import type { V1Container, V1Deployment } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import { labels, objectName, selectorLabels } from '../config/names.ts';
import { type DesiredObject, typeMeta } from '../kube/objects.ts';
import type { ContainerCommand } from './container-command.ts';

interface DeploymentParts {
  annotations?: Record<string, string>;
  replicas: number;
  container: V1Container;
  command: ContainerCommand;
  graceSeconds: number;
  zonesRequired: boolean;
}

export function renderDeployment(
  config: OperatorConfig,
  component: 'proxy' | 'auditor',
  { annotations, replicas, container, command, graceSeconds, zonesRequired }: DeploymentParts,
): DesiredObject<V1Deployment> {
  const workload = config.values[component];
  const matchLabels = selectorLabels(config, component);
  const spread = {
    maxSkew: 1,
    labelSelector: { matchLabels },
    // The spread counts only pods of the same ReplicaSet. Otherwise a rollout would count the old
    // pods that it is about to remove, and leave the new ones unevenly spread.
    matchLabelKeys: ['pod-template-hash'],
    // Tainted nodes are left out of the spread. Otherwise a failed zone would count as the emptiest
    // one, and a replacement pod would stay Pending.
    nodeTaintsPolicy: 'Honor',
    whenUnsatisfiable: 'ScheduleAnyway',
  };
  const overZones = { ...spread, topologyKey: 'topology.kubernetes.io/zone' };
  if (zonesRequired) overZones.whenUnsatisfiable = 'DoNotSchedule';
  const overNodes = { ...spread, topologyKey: 'kubernetes.io/hostname' };
  return {
    ...typeMeta('Deployment'),
    metadata: {
      name: objectName(config, component),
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
          annotations: { ...workload.podAnnotations, ...command.annotations },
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
          topologySpreadConstraints: [overZones, overNodes],
          containers: [container],
          volumes: command.volumes(),
        },
      },
    },
  };
}
