import type { IncomingMessage } from 'node:http';
import { createServer, type Server } from 'node:https';
import type { V1Pod } from '@kubernetes/client-node';
import type { Logger } from '@kafka-gatekeeper/service';
import type { Config } from '../config/config.ts';
import { readJson } from '../read-json.ts';
import type { Identity } from './certificate.ts';
import { inject } from './inject.ts';

interface AdmissionReview {
  request: { uid: string; namespace: string; object: V1Pod };
}

async function review(config: Config, message: IncomingMessage): Promise<object> {
  const { request } = (await readJson(message)) as AdmissionReview;
  if (!request.namespace) throw new Error('the request names no namespace');
  const injection = inject(config, request.namespace, request.object);
  const verdict =
    'refusal' in injection
      ? { allowed: false, status: { code: 400, message: injection.refusal } }
      : {
          allowed: true,
          patchType: 'JSONPatch',
          patch: Buffer.from(JSON.stringify(injection.patch)).toString('base64'),
        };
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: request.uid, ...verdict },
  };
}

/** Needs nothing but the configuration, so every replica serves it, leader or not. */
export function createWebhookServer(config: Config, identity: Identity, log: Logger): Server {
  return createServer({ cert: identity.cert, key: identity.key }, (request, response) => {
    // The API server would keep the connection to a replica that has since lost its node.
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
