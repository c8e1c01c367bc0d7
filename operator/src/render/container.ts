import type { V1Probe } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { HTTP_PORT_NAME } from '../config/names.ts';
import type { Workload } from '../config/values.ts';
import type { Container } from '../kube/objects.ts';

export function probe(path: string, port: number, every: number, failures: number): V1Probe {
  return {
    httpGet: { path, port },
    periodSeconds: every,
    timeoutSeconds: 5,
    failureThreshold: failures,
  };
}

const asText = (quantities: Record<string, string | number> = {}): Record<string, string> =>
  Object.fromEntries(Object.entries(quantities).map(([name, value]) => [name, String(value)]));

/** What proxy, sidecar and auditor share. It meets the `restricted` Pod Security Standard. */
export function baseContainer(
  { image, values }: Config,
  name: string,
  httpPort: number,
  resources: Workload['resources'],
): Container {
  return {
    name,
    image,
    imagePullPolicy: values.image.pullPolicy,
    ports: [{ name: HTTP_PORT_NAME, containerPort: httpPort }],
    env: [
      {
        // A pod cannot read its node's zone label, and the node's name leads to it.
        name: 'KAFKA_GATEKEEPER_FACILITY',
        valueFrom: { fieldRef: { fieldPath: 'spec.nodeName' } },
      },
    ],
    resources: { requests: asText(resources.requests), limits: asText(resources.limits) },
    livenessProbe: probe('/healthz', httpPort, 10, 6),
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
