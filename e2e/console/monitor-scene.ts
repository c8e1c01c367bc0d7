/** Nine days of charges with a daily rhythm, and then a fault for each kind of monitor. */
import { buildBatch } from '@kafka-gatekeeper/wire';
import { retrying } from '@kafka-gatekeeper/kafka';
import type { SeriesList } from '../../console/server/monitors/schemas.ts';
import { createTopics, gatekeeperRule, waitFor, wireClient } from '../src/index.ts';
import { ConsoleStack, type Console } from './gateway.ts';
import type { View } from './views.ts';

const HOUR = 3_600_000;
const HOURS = 9 * 24;

/** An owner's name is whatever a producer wrote. */
export const ODD_OWNER = '<b>r&d</b> 50%/東京?';
/** More owners than one page holds. Each sends one reading, and no more. */
export const METERS = [ODD_OWNER, ...Array.from({ length: 29 }, (_, n) => `meter-${n}`)];

interface Charge {
  id: string;
  team: string;
  cost: number;
  timestamp: number;
}

function rulesFor(usage: string, meters: string): object[] {
  const owner = { key: 'team', default: 'finops' };
  const fields = [
    { name: 'id', type: 'string' },
    { name: 'cost', type: 'double' },
  ];
  const hourly = { window: '1h', change: 0.4 };
  const usageMonitors = [
    { name: 'volume', volume: hourly, per: 'owner' },
    { name: 'spend', sum: { field: 'cost', ...hourly }, per: 'owner' },
    { name: 'all-spend', sum: { field: 'cost', ...hourly } },
    { name: 'once', unique: { fields: ['id'], window: '24h' } },
    { name: 'usual-cost', outlier: { field: 'cost', factor: 100 }, per: 'owner' },
  ];
  const meterMonitors = [
    { name: 'alive', freshness: { within: '2s' }, per: 'owner' },
    { name: 'usual-reading', outlier: { field: 'cost', factor: 100 } },
  ];
  return [
    gatekeeperRule('usage', { topics: [usage], owner, fields, monitors: usageMonitors }),
    gatekeeperRule('meters', { topics: [meters], owner, fields, monitors: meterMonitors }),
  ];
}

/**
 * In the last hour, `payments` quadruples its costs and `search` sends a tenth of its records. The
 * hour that has begun has the same faults, so it does not matter if it ends during a test.
 */
function chargesOfHour(hoursAgo: number, now: number): Charge[] {
  const hour = Math.floor(now / HOUR) - hoursAgo;
  const faulty = hoursAgo <= 1;
  const usual = 150 + 50 * Math.sin((hour / 24) * 2 * Math.PI) + 8 * Math.sin(hoursAgo * 7);
  const chargesOf = (team: string, count: number, price: number): Charge[] =>
    Array.from({ length: count }, (_, n) => ({
      id: `${team}/${hour}/${n}`,
      team,
      cost: price * (10 + (n % 7)),
      timestamp: hour * HOUR,
    }));
  return [
    ...chargesOf('payments', usual, faulty ? 4 : 1),
    ...chargesOf('search', faulty ? usual / 10 : usual, 1),
  ];
}

/** Writes one batch, and resolves to its first offset. */
async function send(bootstrap: string, topic: string, charges: Charge[]): Promise<number> {
  using client = wireClient(bootstrap);
  const batch = buildBatch(
    charges.map(({ timestamp, ...charge }) => ({
      timestamp,
      value: Buffer.from(JSON.stringify(charge)),
    })),
  );
  return await retrying(60_000, () => client.produce(topic, 0, batch));
}

export class MonitorScene {
  readonly usage: string;
  readonly meters: string;
  readonly stack: ConsoleStack;
  console!: Console;
  /** The offset of an outlier of `search`. The two records after it have the same id. */
  outlierOffset!: number;

  constructor(upstream: string, name: string) {
    this.usage = `${name}.usage`;
    this.meters = `${name}.meters`;
    this.stack = new ConsoleStack(upstream, rulesFor(this.usage, this.meters));
  }

  /** Resolves once every fault has been found. */
  static async start(
    upstream: string,
    name: string,
    { flags = [] as string[], port = undefined as number | undefined } = {},
  ): Promise<MonitorScene> {
    const scene = new MonitorScene(upstream, name);
    const { usage, meters, stack } = scene;
    await createTopics(upstream, [usage, meters], { config: { 'retention.ms': '-1' } });
    const now = Date.now();
    const hours = Array.from({ length: HOURS }, (_, n) => chargesOfHour(HOURS - 1 - n, now));
    while (hours.length > 0) await send(upstream, usage, hours.splice(0, 24).flat());

    scene.console = await stack.console([...stack.tokenFlags, ...flags], port);
    await scene.#until('failing', 'spend payments', 'volume search');
    await scene.#until('waiting', 'alive finops');
    const live = (team: string, id: string, cost = 12) => ({
      id,
      team,
      cost,
      timestamp: Date.now(),
    });
    await send(
      upstream,
      meters,
      METERS.map((team) => live(team, team)),
    );
    const twice = live('payments', 'sent twice');
    scene.outlierOffset = await send(upstream, usage, [
      live('search', 'huge', 16_000),
      twice,
      twice,
    ]);
    const silent = METERS.map((team) => `alive ${team}`);
    await scene.#until('failing', 'usual-cost search', 'once payments', ...silent);
    return scene;
  }

  /** The path of a series' page. */
  path(monitor: string, owner = ''): string {
    const onMeters = monitor === 'alive' || monitor === 'usual-reading';
    const [rule, topic] = onMeters ? ['test/meters', this.meters] : ['test/usage', this.usage];
    return `/monitors/series?${new URLSearchParams({ rule, monitor, topic, owner }).toString()}`;
  }

  views(): Record<string, View> {
    const at = (path: string): View => [this.console.url + path];
    return {
      list: at('/monitors'),
      freshness: at(this.path('alive', ODD_OWNER)),
      volume: at(this.path('volume', 'search')),
      sum: at(this.path('spend', 'payments')),
      unique: at(this.path('once', 'payments')),
      outlier: at(this.path('usual-cost', 'search')),
      waiting: at(this.path('usual-reading')),
    };
  }

  async #until(state: string, ...wanted: string[]): Promise<void> {
    await waitFor(`${wanted.join(', ')} to be ${state}`, async () => {
      const path = `/monitors?state=${state}&pageSize=500`;
      const { series } = await this.console.read<SeriesList>(path);
      const found = series.map(({ monitor, alertOwner }) => `${monitor} ${alertOwner}`);
      return wanted.every((name) => found.includes(name));
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stack[Symbol.asyncDispose]();
  }
}
