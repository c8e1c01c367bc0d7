import { shortHash } from '../short-hash.ts';
import { type KubeApi, ignoreHttpStatus } from './api.ts';
import { type KubeKind, type KubeObject, apiPath, typeMeta } from './objects.ts';

/**
 * Records a Warning Event on an object. The Event's name is a hash of its content, so a retry or a
 * new leader gets a conflict and records no duplicate.
 */
export async function recordWarning(
  api: KubeApi,
  kind: KubeKind,
  { metadata }: KubeObject,
  { reason, message }: { reason: string; message: string },
): Promise<void> {
  const { namespace, name, uid, generation } = metadata;
  const now = new Date().toISOString();
  const event = {
    ...typeMeta('Event'),
    metadata: {
      namespace,
      name: `kafka-gatekeeper.${shortHash([uid, generation, reason, message])}`,
    },
    involvedObject: { ...typeMeta(kind), namespace, name, uid },
    type: 'Warning',
    reason,
    message,
    source: { component: 'kafka-gatekeeper' },
    count: 1,
    firstTimestamp: now,
    lastTimestamp: now,
  };
  await api.create(apiPath('Event', { namespace }), event).catch(ignoreHttpStatus(409));
}
