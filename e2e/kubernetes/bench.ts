/** `make bench-operator`: time, memory and writes of the operator with 1,000 rules. */
import { cpus } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { waitFor } from '../src/index.ts';
import { installation, NAMESPACES as TEAMS } from './installation.ts';
import {
  apply,
  applyAndWait,
  isReady,
  kubectl,
  list,
  restrictedNamespace,
  rule,
} from './kubectl.ts';

const NAMESPACES = 100;
const RULES_EACH = 10;
const CHANGES = 10;
const IDLE_SECONDS = 60;
const LIMITS = { seconds: 5, mebibytes: 200 };

const namespaces = Array.from({ length: NAMESPACES }, (_, i) => `bench-${i}`);
const { release } = await installation();
const grants = ['team-a', ...namespaces].map((namespace) => ({
  namespace,
  topics: [`${namespace}.*`],
  allow: ['Observe'],
}));
const replaced = await release.pods('operator');
await release.upgrade({ tenancy: { grants } });
const names = replaced.map(({ metadata }) => `pod/${metadata.name}`).join(' ');
await kubectl(`wait --for=delete --timeout=180s -n ${release.name} ${names}`);

function billingRule(namespace: string, name: string, version: number): object {
  const columns = ['account', 'currency', 'region', 'service', 'sku', 'team', 'unit'];
  return rule(namespace, name, {
    topics: [`${namespace}.${name}`],
    owner: { key: 'team', default: namespace },
    fields: [
      ...columns.map((column) => ({ name: column, type: 'string' })),
      { name: 'start', type: 'timestamp' },
      { name: 'end', type: 'timestamp' },
      { name: 'cost', type: 'double', rule: `cost >= -${version}` },
    ],
    checks: [
      { name: 'period', rule: 'start < end' },
      { name: 'currency-code', rule: "currency.matches('^[A-Z]{3}$')" },
    ],
  });
}

let version = 0;

/**
 * Times each change from the start of `kubectl apply` to the return of `kubectl wait`, and checks
 * that the proxies then have it.
 */
async function timeChanges(): Promise<number[]> {
  const seconds: number[] = [];
  for (let i = 0; i < CHANGES; i++) {
    const start = performance.now();
    await applyAndWait(billingRule('team-a', 'changing', ++version));
    seconds.push((performance.now() - start) / 1000);
    const loaded = (await release.statuses()).map(
      ({ resources }) => resources.find(({ name }) => name === 'changing')?.generation,
    );
    if (loaded.join() !== [version, version, version].join()) {
      throw new Error(`Ready for generation ${version}, but the proxies have ${loaded.join()}`);
    }
  }
  return seconds.sort((a, b) => a - b);
}

async function peakMebibytes(): Promise<number> {
  const { name } = (await release.leader()).pod.metadata;
  const { stdout } = await kubectl(`exec -n ${release.name} ${name} -- cat /proc/1/status`);
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(stdout)![1]) / 1024);
}

const totalWrites = async (): Promise<number> =>
  Object.values(await release.writes()).reduce((sum, count) => sum + count, 0);

const alone = await timeChanges();

await apply(namespaces.map(restrictedNamespace));
await apply(
  namespaces.flatMap((namespace) =>
    Array.from({ length: RULES_EACH }, (_, i) => billingRule(namespace, `rule-${i}`, 0)),
  ),
);
await waitFor(
  'every rule to be Ready',
  async () => (await list('gatekeeperrules -A')).every(isReady),
  {
    timeoutMs: 300_000,
    intervalMs: 3000,
  },
);

const leader = (await release.leader()).pod.metadata.uid;
const before = await totalWrites();
await sleep(IDLE_SECONDS * 1000);
const idleWrites = (await totalWrites()) - before;
const crowded = await timeChanges();
const peak = await peakMebibytes();
if ((await release.leader()).pod.metadata.uid !== leader) throw new Error('The leader changed');

const spread = (sorted: number[]): string =>
  `${sorted[CHANGES / 2]!.toFixed(1)} s (${sorted[0]!.toFixed(1)} to ${sorted.at(-1)!.toFixed(1)})`;
console.log(`On ${cpus().length} cores of ${cpus()[0]?.model}, shared with the whole cluster:`);
console.table({
  'apply to Ready, 1 rule': spread(alone),
  'apply to Ready, 1,000 rules': spread(crowded),
  'peak resident memory': `${peak} MiB`,
  [`writes in ${IDLE_SECONDS} idle seconds`]: idleWrites,
});

const slowest = Math.max(...alone, ...crowded);
const met = slowest <= LIMITS.seconds && peak < LIMITS.mebibytes && idleWrites === 0;
if (!met)
  console.error(`The limits are ${LIMITS.seconds} s, ${LIMITS.mebibytes} MiB and no writes.`);
await release.uninstall();
await kubectl(['delete', 'namespace', '--wait=false', release.name, ...TEAMS, ...namespaces]);
process.exit(met ? 0 : 1);
