import { digest } from '../digest.ts';
import { type Api, ignoring } from './api.ts';
import { type Kind, type KubeObject, pathOf, typeMeta } from './objects.ts';

/** The event's name comes from its content, so a retry or a new leader does not repeat it. */
export async function recordWarning(
  api: Api,
  kind: Kind,
  { metadata }: KubeObject,
  { reason, message }: { reason: string; message: string },
): Promise<void> {
  const { namespace, name, uid, generation } = metadata;
  const now = new Date().toISOString();
  const event = {
    ...typeMeta('Event'),
    metadata: { namespace, name: `kafka-gatekeeper.${digest([uid, generation, reason, message])}` },
    involvedObject: { ...typeMeta(kind), namespace, name, uid },
    type: 'Warning',
    reason,
    message,
    source: { component: 'kafka-gatekeeper' },
    count: 1,
    firstTimestamp: now,
    lastTimestamp: now,
  };
  await api.create(pathOf('Event', { namespace }), event).catch(ignoring(409));
}
