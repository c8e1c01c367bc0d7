/** Kafka's replication throttle: a rate on each broker, and on each topic the replicas it binds. */
import { isDeepStrictEqual } from 'node:util';
import type { ClusterAdmin, Resource, Settings } from '../cluster/admin.ts';
import { byTopic } from '@kafka-gatekeeper/kafka';
import { Refusal } from '../http/refusal.ts';
import type { Step } from './schemas.ts';

export type Configuration = Resource & { settings: Settings };

export function rateSettings(rate: number): Settings {
  return {
    'leader.replication.throttled.rate': String(rate),
    'follower.replication.throttled.rate': String(rate),
  };
}

/** Any present replica may lead, and so send. Only the new ones are held back as followers. */
export function throttleFor(
  steps: readonly Step[],
  rate: number,
  online: readonly number[],
): Configuration[] {
  const copying = steps
    .map((step) => ({ ...step, added: step.to.filter((id) => !step.from.includes(id)) }))
    .filter(({ added }) => added.length > 0);
  const involved = new Set(copying.flatMap(({ from, added }) => [...from, ...added]));
  const brokers = online
    .filter((id) => involved.has(id))
    .map((id): Configuration => ({
      kind: 'broker',
      name: String(id),
      settings: rateSettings(rate),
    }));
  const topics = byTopic(copying).map(([name, own]): Configuration => {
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
export async function presentSettings(
  admin: ClusterAdmin,
  wanted: readonly Configuration[],
  unrestored: readonly Configuration[],
): Promise<Configuration[]> {
  const present: Configuration[] = [];
  for (const each of wanted) {
    const earlier = unrestored.find(({ kind, name }) => kind === each.kind && name === each.name);
    present.push(earlier ?? { ...each, settings: await ownValues(admin, each) });
  }
  return present;
}

async function ownValues(admin: ClusterAdmin, of: Configuration): Promise<Settings> {
  const keys = Object.keys(of.settings);
  const own = (await admin.configs(of, keys)).filter(({ overridden }) => overridden);
  return Object.fromEntries(
    keys.map((key) => [key, own.find(({ name }) => name === key)?.value ?? null]),
  );
}

/** A topic that is gone has no throttle, and neither has what Kafka never let the auditor change. */
async function isMoot(
  admin: ClusterAdmin,
  wanted: Configuration,
  error: unknown,
): Promise<boolean> {
  const status = error instanceof Refusal ? error.status : undefined;
  if (status !== 400) return status === 404;
  return isDeepStrictEqual(await ownValues(admin, wanted).catch(() => null), wanted.settings);
}

/** Returns those that could not be put back, such as a broker that is down. */
export async function restoreSettings(
  admin: ClusterAdmin,
  configurations: readonly Configuration[],
): Promise<Configuration[]> {
  const left: Configuration[] = [];
  for (const each of configurations) {
    await admin.configure(each, each.settings).catch(async (error: unknown) => {
      if (!(await isMoot(admin, each, error))) left.push(each);
    });
  }
  return left;
}
