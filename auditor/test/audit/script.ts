/** Writes reports by hand into a ledger, for the cases that need an exact order. */
import { digestContent, HashedBatch, Recorder, Signer } from '@kafka-gatekeeper/audit';
import { parseReport } from '@kafka-gatekeeper/audit/schema';
import { Ledger } from '../../src/ledger/ledger.ts';
import { questionsOf } from '../../src/ledger/questions.ts';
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

  cover(
    tier: 'producer' | 'consumer',
    begin: number,
    end: number,
    { via = 'a', client = 'app', ...more } = {},
  ) {
    const recorder = new Recorder({ now: () => ++this.time });
    const records = Array.from({ length: end - begin }, (_, at) => ({ value: `${begin + at}` }));
    const batch = new HashedBatch(digestContent(records), begin);
    recorder.cover({ tier, ...place, client, ...more }, { begin, end, batch }, 10_000);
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
