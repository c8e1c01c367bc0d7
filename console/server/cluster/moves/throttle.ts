/** Kafka's replication throttle is a rate on each broker and a list of replicas on each topic. */
import { isDeepStrictEqual } from 'node:util';
import { byTopic } from '@kafka-gatekeeper/kafka';
import { HttpError } from '../../http/http-error.ts';
import type { ClusterAdmin, ConfigResource, ConfigValues } from '../admin.ts';
import type { MoveStep } from './schemas.ts';

export type ResourceConfig = ConfigResource & { settings: ConfigValues };

export function rateSettings(rate: number): ConfigValues {
  return {
    'leader.replication.throttled.rate': String(rate),
    'follower.replication.throttled.rate': String(rate),
  };
}

/**
 * Returns the broker and topic settings that throttle a move. Any current replica may become the
 * leader, so all are throttled as leaders. Only the new replicas are throttled as followers.
 */
export function throttleFor(
  steps: readonly MoveStep[],
  rate: number,
  online: readonly number[],
): ResourceConfig[] {
  const copying = steps
    .map((step) => ({ ...step, added: step.to.filter((id) => !step.from.includes(id)) }))
    .filter(({ added }) => added.length > 0);
  const involved = new Set(copying.flatMap(({ from, added }) => [...from, ...added]));
  const brokers = online
    .filter((id) => involved.has(id))
    .map((id): ResourceConfig => ({
      kind: 'broker',
      name: String(id),
      settings: rateSettings(rate),
    }));
  const topics = byTopic(copying).map(([name, own]): ResourceConfig => {
    const list = (side: 'from' | 'added'): string =>
      own.flatMap((step) => step[side].map((id) => `${step.partition}:${id}`)).join();
    const settings = {
      'leader.replication.throttled.replicas': list('from'),
      'follower.replication.throttled.replicas': list('added'),
    };
    return { kind: 'topic', name, settings };
  });
  return [...brokers, ...topics];
}

/**
 * Reads the settings to restore after a move. If an earlier move's throttle is still set on a
 * resource, the values that the earlier move saved are the original ones.
 */
export async function settingsToRestore(
  admin: ClusterAdmin,
  wanted: readonly ResourceConfig[],
  unrestored: readonly ResourceConfig[],
): Promise<ResourceConfig[]> {
  const present: ResourceConfig[] = [];
  for (const each of wanted) {
    const earlier = unrestored.find(({ kind, name }) => kind === each.kind && name === each.name);
    present.push(earlier ?? { ...each, settings: await overriddenValues(admin, each) });
  }
  return present;
}

async function overriddenValues(
  admin: ClusterAdmin,
  resource: ResourceConfig,
): Promise<ConfigValues> {
  const keys = Object.keys(resource.settings);
  const own = (await admin.configs(resource, keys)).filter(({ overridden }) => overridden);
  return Object.fromEntries(
    keys.map((key) => [key, own.find(({ name }) => name === key)?.value ?? null]),
  );
}

/** Whether a failed restore can be ignored: the topic is gone, or the values are already set. */
async function needsNoRestore(
  admin: ClusterAdmin,
  wanted: ResourceConfig,
  error: unknown,
): Promise<boolean> {
  const status = error instanceof HttpError ? error.status : undefined;
  if (status !== 400) return status === 404;
  return isDeepStrictEqual(
    await overriddenValues(admin, wanted).catch(() => null),
    wanted.settings,
  );
}

/** Restores the settings, and returns those that failed, such as those of a broker that is down. */
export async function restoreSettings(
  admin: ClusterAdmin,
  configurations: readonly ResourceConfig[],
): Promise<ResourceConfig[]> {
  const left: ResourceConfig[] = [];
  for (const each of configurations) {
    await admin.configure(each, each.settings).catch(async (error: unknown) => {
      if (!(await needsNoRestore(admin, each, error))) left.push(each);
    });
  }
  return left;
}
