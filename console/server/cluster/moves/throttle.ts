/** Kafka's replication throttle: a rate on each broker, and on each topic the replicas it binds. */
import { isDeepStrictEqual } from 'node:util';
import type { ClusterAdmin, ConfigResource, ConfigValues } from '../admin.ts';
import { byTopic } from '@kafka-gatekeeper/kafka';
import { HttpError } from '../../http/http-error.ts';
import type { MoveStep } from './schemas.ts';

export type ResourceConfig = ConfigResource & { settings: ConfigValues };

export function rateSettings(rate: number): ConfigValues {
  return {
    'leader.replication.throttled.rate': String(rate),
    'follower.replication.throttled.rate': String(rate),
  };
}

/** Any present replica may lead, and so send. Only the new ones are held back as followers. */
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

/** What to put back afterwards. Where an earlier move could not yet, its values are the true ones. */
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

/** A topic that is gone has no throttle, and neither has what Kafka never let the auditor change. */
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

/** Returns those that could not be put back, such as a broker that is down. */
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
