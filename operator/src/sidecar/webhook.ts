import type { IncomingMessage } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { V1Pod } from '@kubernetes/client-node';
import type { Logger } from '@kafka-gatekeeper/service';
import type { OperatorConfig } from '../config/config.ts';
import { readJson } from '../read-json.ts';
import type { WebhookCertificate } from './certificate.ts';
import { injectSidecar, type Injection } from './inject.ts';

interface AdmissionReview {
  request: { uid: string; namespace: string; object: V1Pod };
}

async function review(config: OperatorConfig, message: IncomingMessage): Promise<object> {
  const { request } = (await readJson(message)) as AdmissionReview;
  if (!request.namespace) throw new Error('the request names no namespace');
  const injection = injectSidecar(config, request.namespace, request.object);
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: request.uid, ...admissionResponse(injection) },
  };
}

function admissionResponse(injection: Injection): object {
  if ('refusal' in injection) {
    return { allowed: false, status: { code: 400, message: injection.refusal } };
  }
  const patch = Buffer.from(JSON.stringify(injection.patch)).toString('base64');
  return { allowed: true, patchType: 'JSONPatch', patch };
}

/**
 * The mutating admission webhook that injects sidecars. It needs only the configuration, so every
 * replica serves it, whether or not it is the leader.
 */
export function createWebhookServer(
  config: OperatorConfig,
  certificate: WebhookCertificate,
  log: Logger,
): Server {
  return createServer({ cert: certificate.cert, key: certificate.key }, (request, response) => {
    // The API server would otherwise reuse the connection, even after this replica's node has died.
    response.setHeader('connection', 'close');
    review(config, request).then(
      (answer) =>
        response.setHeader('content-type', 'application/json').end(JSON.stringify(answer)),
      ({ message }: Error) => {
        log.warn({ cause: message }, 'refused a request that is no AdmissionReview');
        response.writeHead(400).end('expected an AdmissionReview of a pod\n');
      },
    );
  });
}
