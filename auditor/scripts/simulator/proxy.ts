/** A proxy's tap, around the real recorder and signer. */
import {
  digestRecords,
  HashedBatch,
  inDoubt,
  Recorder,
  Signer,
  type Fact,
  type Report,
} from '@kafka-gatekeeper/audit';
import type { RecordBatch } from '@kafka-gatekeeper/wire';
import { TOPIC } from './log.ts';
import type { World } from './world.ts';

const INTERVAL_MS = 5000;
const PLACE = { topic: TOPIC, partition: 0 };

export class Proxy {
  /** Its writes to the report topic fail until then. */
  cutOffUntil = 0;
  readonly #world: World;
  readonly #recorder: Recorder;
  readonly #signer: Signer;
  #topicIds = new Set<string>();
  #inFlight: Report[] | undefined;
  #due = 0;

  constructor(world: World, name: string, capacity: number) {
    const now = (): number => world.time();
    this.#world = world;
    this.#recorder = new Recorder({ now, capacity });
    this.#signer = new Signer({ host: name, incarnation: name, now });
    // It is known to the auditor before it serves anything.
    world.publish(this.#cut(false));
  }

  cover(tier: 'producer' | 'consumer', client: string, batch: RecordBatch, from: number): void {
    this.#topicIds.add(this.#world.log.topicId);
    const digests = batch.isControl ? undefined : digestRecords(batch.payload, batch.count);
    const conditional = (tier === 'producer' && batch.isTransactional) || undefined;
    const hashed = digests && new HashedBatch(digests, batch.baseOffset);
    const stretch = { begin: from, end: batch.lastOffset + 1, batch: hashed };
    this.#recorder.cover({ tier, ...PLACE, client, conditional }, stretch, this.#world.grid);
  }

  position(event: Fact<'position'>['event'], client: string, group: string, offset: number): void {
    this.#topicIds.add(this.#world.log.topicId);
    this.#recorder.position({ event, ...PLACE, client, group }, offset);
  }

  step(): void {
    const { now, random } = this.#world;
    if (!this.#inFlight && now >= this.#due) this.#inFlight = this.#cut(false);
    if (!this.#inFlight || now < this.cutOffUntil || random.chance(0.2)) return;
    this.#world.publish(this.#inFlight);
    // The acknowledgement can be lost, and then the same reports are sent again.
    if (!this.#world.strikes('replay', 0.1)) this.#inFlight = undefined;
  }

  signOff(): void {
    if (this.#world.now < this.cutOffUntil) return;
    this.#world.publish([...(this.#inFlight ?? []), ...this.#cut(true)]);
  }

  #cut(final: boolean): Report[] {
    const { observations, dropped } = this.#recorder.drain();
    const ids = [...this.#topicIds.add(this.#world.log.topicId)];
    this.#topicIds = new Set();
    this.#due = this.#world.now + INTERVAL_MS;
    const facts: Fact[] = observations.flatMap((each) =>
      ids.length > 1 ? ids.flatMap((id) => inDoubt(each, id)) : [{ ...each, topic_id: ids[0] }],
    );
    facts.push({
      kind: 'flush',
      interval_ms: INTERVAL_MS,
      topics: [TOPIC],
      blind: dropped > 0,
      final,
    });
    return this.#signer.route(facts, 1)[0]!;
  }
}
