/** An auditor that runs monitors, and the ways in which these tests write to Kafka. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { retrying } from '@kafka-gatekeeper/kafka';
import type { SeriesId, SeriesView } from '@kafka-gatekeeper/monitors/view';
import { buildBatch, type BatchOptions } from '@kafka-gatekeeper/wire';
import {
  Gatekeeper,
  gatekeeperRule,
  reservePorts,
  scrape,
  scratchDirectory,
  wireClient,
} from '../../src/index.ts';

const TOKEN = 'the-admin-token-of-the-tests';

export interface Charge {
  id: string;
  team: string;
  cost?: number;
  timestamp?: number;
}

export function chargeRule(name: string, topics: string[], monitors: object[], spec = {}): object {
  return gatekeeperRule(name, {
    topics,
    owner: { key: 'team', default: 'billing' },
    fields: [
      { name: 'id', type: 'string' },
      { name: 'cost', type: 'double', rule: 'cost >= 0' },
    ],
    monitors,
    ...spec,
  });
}

export function charges(team: string, name: string, count: number, rest = {}): Charge[] {
  return Array.from({ length: count }, (_, n) => ({ id: `${team}/${name}/${n}`, team, ...rest }));
}

export function valueOf({ id, team, cost = 2 }: Charge): Buffer {
  return Buffer.from(JSON.stringify({ id, team, cost }));
}

/** Writes one batch, and resolves to its first offset. */
export async function send(
  bootstrap: string,
  topic: string,
  records: Charge[],
  { partition = 0, ...options }: BatchOptions & { partition?: number } = {},
): Promise<number> {
  using client = wireClient(bootstrap);
  const batch = records.map((each) => ({ value: valueOf(each), timestamp: each.timestamp }));
  const bytes = buildBatch(batch, options);
  return await retrying(60_000, () => client.produce(topic, partition, bytes));
}

export class Auditor extends Gatekeeper {
  readonly address: string;

  constructor(address: string, flags: string[]) {
    const tokenFile = join(scratchDirectory('token'), 'token');
    writeFileSync(tokenFile, TOKEN);
    super(['auditor', '--listen', address, '--admin-token-file', tokenFile, ...flags]);
    this.address = address;
  }

  static async start(flags: string[]): Promise<Auditor> {
    const auditor = new Auditor(`127.0.0.1:${await reservePorts()}`, flags);
    await auditor.waitForLog(/"msg":"ready"/);
    return auditor;
  }

  metrics(): ReturnType<typeof scrape> {
    return scrape(`http://${this.address}`);
  }

  async api(route: string, body?: object): Promise<unknown> {
    const response = await fetch(`http://${this.address}/api/v1/${route}`, {
      headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
    });
    if (!response.ok) throw new Error(`${route}: ${response.status} ${await response.text()}`);
    return response.json();
  }

  /** One series, with its windows. */
  async series(id: Omit<SeriesId, 'owner'> & { owner?: string }): Promise<SeriesView> {
    return (await this.api(`monitors/series?${new URLSearchParams(id).toString()}`)) as SeriesView;
  }
}
