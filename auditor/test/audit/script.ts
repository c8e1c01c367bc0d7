/** Writes reports by hand into a ledger, for the cases that need an exact order. */
import { digestContent, HashedBatch, Recorder, Signer } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Ledger } from '../../src/ledger/ledger.ts';
import { questionsOf } from '../../src/ledger/questions.ts';
import { LogReader } from '../../src/log-reader/log-reader.ts';
import { viewOf } from '../../src/view/of-history.ts';

const place = { topic: 'billing', topic_id: 'AQ', partition: 0 };
const policy = {
  name: 'finops/billing',
  owner: 'finops',
  groups: [],
  deadline_ms: 300_000,
  full: false,
};

export class Script {
  ledger = new Ledger(0, 1);
  readonly lines: string[] = [];
  /** The proxies that flush in each round, and what they watch. */
  readonly flushing = new Map([['a', ['billing']]]);
  readonly #signers = new Map<string, Signer>();
  time = 1_000_000;

  constructor(end = 100) {
    this.log(0, end);
    this.rounds(1);
  }

  raw(line: string) {
    this.lines.push(line);
    return this.ledger.apply(this.ledger.next, parseReport(line));
  }

  sign(from: string, fact) {
    const origin = { host: from, facility: 'zone-a', incarnation: from, now: () => ++this.time };
    if (!this.#signers.has(from)) this.#signers.set(from, new Signer(origin));
    return JSON.stringify(this.#signers.get(from)!.sign(fact, 0));
  }

  send(from: string, fact) {
    return this.raw(this.sign(from, fact));
  }

  log(start: number, end: number, more = {}) {
    const bounds = { start, high_watermark: end, end, leader_epoch: 0, epoch_ends: [] };
    return this.send('reader', { kind: 'log', ...place, state: 'online', bounds, policy, ...more });
  }

  /** The real log reader looks at a cluster that answers only after `meanwhile`. */
  async poll(meanwhile: () => void, committed: [string, number][]) {
    const { topic, topic_id: topicId, partition } = place;
    const bounds = { start: 0, high_watermark: 100, end: 100, leader_epoch: 0, epoch_ends: [] };
    const survey = async () => {
      meanwhile();
      const partitions = [{ topic, topicId, partition, leaderId: 1, bounds, committed }];
      return { partitions, deleted: new Set(), allGroups: true };
    };
    const reader = new LogReader({
      cluster: { survey },
      bytesPerSecond: 0,
      now: () => ++this.time,
    });
    const facts = await reader.round([this.ledger], () => policy);
    for (const fact of facts.get(this.ledger)) this.send('reader', fact);
  }

  cover(
    tier: 'producer' | 'consumer',
    begin: number,
    end: number,
    { via = 'a', client = 'app', skippedFrom, ...more } = {},
  ) {
    const recorder = new Recorder({ now: () => ++this.time });
    const records = Array.from({ length: end - begin }, (_, at) => ({ value: `${begin + at}` }));
    const batch = new HashedBatch(digestContent(records), begin);
    recorder.cover({ tier, ...place, client, ...more }, { begin, end, batch, skippedFrom }, 10_000);
    for (const fact of recorder.drain().observations) this.send(via, fact);
  }

  position(event: string, offset: number, { via = 'a', client = 'app', ...more } = {}) {
    this.send(via, {
      kind: 'position',
      event,
      ...place,
      client,
      group: 'warehouse',
      offsets: [offset],
      ...more,
    });
  }

  /** Five seconds each. The log holds a record at every offset that the ledger asks about. */
  rounds(count = 5) {
    for (let round = 0; round < count; round++) {
      this.time += 5000;
      for (const [proxy, topics] of this.flushing)
        this.send(proxy, { kind: 'flush', interval_ms: 5000, topics });
      for (const question of questionsOf(this.history, this.ledger.clock)) {
        if (question.kind !== 'probe') continue;
        const { begin } = question.span;
        this.send('reader', {
          kind: 'probe',
          ...place,
          leader_epoch: 0,
          offset_begin: begin,
          offset_end: begin,
          found: true,
        });
      }
      this.send('reader', { kind: 'round' });
    }
    return this.verdicts();
  }

  /** The group reads [0, 10) and [20, 30), and commits 30. */
  skip() {
    this.cover('producer', 0, 10);
    this.cover('producer', 20, 30);
    this.position('resume', -1);
    this.cover('consumer', 0, 10);
    this.cover('consumer', 20, 30);
    this.position('commit', 30);
  }

  /** The same reading, around the gateway, as the reporter library tells it. */
  skipInApplication() {
    const own = { via: 'application', group: 'warehouse' };
    this.cover('producer', 0, 10);
    this.cover('producer', 20, 30);
    this.cover('consumer', 0, 10, own);
    this.cover('consumer', 20, 30, { ...own, skippedFrom: 10 });
  }

  get history() {
    return [...this.ledger.histories()][0];
  }

  /** Without the pending tail. */
  verdicts() {
    const ranges = viewOf(this.history, this.ledger.clock).groups[0]?.ranges ?? [];
    return ranges
      .filter(({ verdict }, at) => verdict !== 'pending' || at < ranges.length - 1)
      .map(({ begin, end, verdict, reason }) => `${begin}-${end} ${reason ?? verdict}`)
      .join(', ');
  }
}
