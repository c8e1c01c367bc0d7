/** The real ledger and log reader, on the simulated cluster. */
import { Signer, type Report } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Ledger } from '../../src/ledger/ledger.ts';
import type { Policy } from '../../src/ledger/state.ts';
import type { Cluster } from '../../src/log-reader/cluster.ts';
import { LogReader } from '../../src/log-reader/log-reader.ts';
import { encodeSnapshot, restoreLedger, Snapshots } from '../../src/state/snapshot.ts';
import type { Finding } from '../../src/view/schemas.ts';
import { TOPIC } from './log.ts';
import type { World } from './world.ts';

const ROUND_MS = 2500;

function clusterOf(world: World): Cluster {
  return {
    async survey(scope) {
      const { log } = world;
      for (const group of world.groups) group.sight();
      const place = { topic: TOPIC, topicId: log.topicId, partition: 0 };
      const bounds = log.online ? log.bounds(scope.knownEpoch(place)) : undefined;
      const partitions = [{ ...place, leaderId: 1, bounds, committed: [...log.committed] }];
      return { partitions, deleted: new Set(), allGroups: true };
    },
    fetch: async (_from, offset) => world.log.fetch(offset),
    withheldIn: async () => () => true,
  };
}

export class Auditor {
  ledger = new Ledger(0, 1);
  /** Every finding, each time that it was raised or changed. */
  readonly raised: Finding[] = [];
  readonly reader: LogReader;
  readonly #world: World;
  readonly #policy: Policy;
  readonly #snapshots = new Snapshots('reports');
  #signer: Signer;
  #inFlight: Report[] | undefined;
  #downUntil = 0;
  #due = 0;

  constructor(world: World, policy: Policy) {
    const now = (): number => world.now;
    this.#world = world;
    this.#policy = policy;
    this.#signer = new Signer({ host: 'auditor', incarnation: 'auditor', now });
    this.reader = new LogReader({
      cluster: clusterOf(world),
      bytesPerSecond: 2 ** 24,
      now,
      onTrouble() {},
    });
  }

  async step(): Promise<void> {
    const world = this.#world;
    if (world.now < this.#downUntil) return;
    if (world.strikes('kill-auditor', 0.02)) return this.#crash();
    this.catchUp();
    if (world.strikes('kill-auditor', 0.05)) {
      for (const { value, headers = [] } of encodeSnapshot(this.ledger, 'reports', 0)) {
        this.#snapshots.add({ value, headers: [...headers] });
      }
    }
    if (!this.#inFlight && world.now >= this.#due) {
      this.#due = world.now + ROUND_MS;
      const facts = await this.reader.round([this.ledger], () => this.#policy);
      this.#inFlight = this.#signer.route(facts.get(this.ledger)!, 1)[0];
    }
    if (!this.#inFlight || world.random.chance(0.2)) return;
    world.publish(this.#inFlight);
    this.#inFlight = undefined;
  }

  catchUp(): void {
    const { ledger } = this;
    const { reports } = this.#world;
    while (ledger.next < reports.length) {
      ledger.apply(ledger.next, parseReport(reports[ledger.next]!));
      for (const finding of ledger.changed.values()) this.raised.push({ ...finding });
      ledger.changed.clear();
    }
  }

  #crash(): void {
    const world = this.#world;
    const snapshot = this.#snapshots.of(0);
    this.ledger = snapshot ? restoreLedger(0, 1, snapshot) : new Ledger(0, 1);
    this.#signer = new Signer({
      host: 'auditor',
      incarnation: `auditor-${world.now}`,
      now: () => world.now,
    });
    this.#inFlight = undefined;
    this.#downUntil = world.now + world.random.between(1, 40) * 1000;
  }
}
