import type { V1Probe } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import { HTTP_PORT_NAME } from '../config/names.ts';
import type { WorkloadValues } from '../config/values.ts';
import type { Container } from '../kube/objects.ts';

export function httpProbe(
  path: string,
  port: number,
  periodSeconds: number,
  failureThreshold: number,
): V1Probe {
  return { httpGet: { path, port }, periodSeconds, timeoutSeconds: 5, failureThreshold };
}

const asText = (quantities: Record<string, string | number> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(quantities).map(([name, value]) => [name, String(value)]));

/**
 * The container fields that proxy, sidecar and auditor share. They meet the `restricted` Pod
 * Security Standard.
 */
export function baseContainer(
  { image, values }: OperatorConfig,
  name: string,
  httpPort: number,
  resources: WorkloadValues['resources'],
): Container {
  return {
    name,
    image,
    imagePullPolicy: values.image.pullPolicy,
    ports: [{ name: HTTP_PORT_NAME, containerPort: httpPort }],
    env: [
      {
        // The facility says where an audit report was written. The downward API does not offer the
        // node's zone label, so the node's name is used, from which the zone can be looked up.
        name: 'KAFKA_GATEKEEPER_FACILITY',
        valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } },
      },
    ],
    resources: { requests: asText(resources.requests), limits: asText(resources.limits) },
    livenessProbe: httpProbe('/healthz', httpPort, 10, 6),
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: {
      runAsNonRoot: true,
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
      seccompProfile: { type: 'RuntimeDefault' },
    },
  };
}
