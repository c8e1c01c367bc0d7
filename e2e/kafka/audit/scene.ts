/** One topic, the groups that read it, and the truth about what their applications were handed. */
import type { KafkaClient } from '@kafka-gatekeeper/kafka';
import { buildBatch } from '@kafka-gatekeeper/wire';
import {
  type Application,
  type ApplicationOptions,
  type Breach,
  checkAudit,
  type ClientName,
  committedOffset,
  describeBreach,
  fetchAudit,
  freshTopic,
  type Gap,
  resetOffsets,
  startApplication,
  Truth,
  uniqueName,
  waitFor,
  wireClient,
} from '../../src/index.ts';
import type { Auditor, AuditStack } from './stack.ts';
import { deleteRecords } from './traffic.ts';

export interface Gateway {
  stack: AuditStack;
  auditor: Auditor;
  bootstrap: string;
}

type Settings = Partial<ApplicationOptions>;

const RECORD_BYTES = 100;
const RECORDS_PER_BATCH = 1000;
const PATIENCE = { timeoutMs: 120_000, intervalMs: 250 };

/** Its value is its offset, so that a copy of it in a file or another topic says which it was. */
function recordAt(offset: number): { key: Buffer; value: Buffer } {
  return { key: Buffer.from('account'), value: Buffer.from(`${offset}`.padEnd(RECORD_BYTES)) };
}

export class Group {
  readonly name: string;
  readonly client: ClientName;
  /** By partition. */
  readonly truths: Truth[];
  readonly applications: Application[] = [];
  readonly #scene: Scene;
  readonly #settings: Settings;

  constructor(scene: Scene, client: ClientName, name: string, settings: Settings) {
    this.name = name;
    this.client = client;
    this.truths = scene.ends.map((_, partition) => new Truth(scene.topic, partition, name));
    this.#scene = scene;
    this.#settings = settings;
  }

  /** Of the first partition, which is the only one in most scenes. */
  get truth(): Truth {
    return this.truths[0]!;
  }

  async start(settings: Settings = {}): Promise<Application> {
    const { gateway, topic } = this.#scene;
    const own = { bootstrap: gateway.bootstrap, topics: [topic], group: this.name };
    const application = await startApplication(
      this.client,
      { ...own, ...this.#settings, ...settings },
      ({ partition, offset }) => this.truths[partition]!.hand(offset),
    );
    this.applications.push(application);
    return application;
  }

  async follow(settings?: Settings): Promise<Application> {
    return (await this.start(settings)).follow();
  }

  committed(truth = this.truth): Promise<number> {
    return committedOffset(this.#scene.broker, truth);
  }

  /** Waits until its applications have been handed the last record, and have committed it. */
  async catchUp(): Promise<void> {
    for (const truth of this.truths) {
      const end = this.#scene.ends[truth.partition]!;
      const done = async () => truth.reached === end && (await this.committed(truth)) === end;
      await waitFor(`${this.name} to commit ${end}`, done, PATIENCE);
      truth.restAt(end);
    }
  }

  /** Stops its applications, and returns the offset that they leave committed. */
  async stop(): Promise<number> {
    await Promise.all(this.applications.map((application) => application.stop()));
    for (const truth of this.truths) truth.restAt(await this.committed(truth));
    return this.committed();
  }

  /** Reads to the end of the log, commits it and leaves. */
  async readAll(settings?: Settings): Promise<void> {
    await this.follow(settings);
    await this.catchUp();
    await this.stop();
  }

  /** Stops the group, and moves it as an administrator would, through the gateway. */
  async reset(offset: number): Promise<void> {
    const begin = await this.stop();
    const { gateway, topic } = this.#scene;
    // librdkafka's admin client has the same default client id as its consumers.
    const admin = this.client === 'librdkafka' ? 'librdkafka' : 'java';
    const offsets = [{ topic, partition: 0, offset }];
    const reset = { bootstrap: gateway.bootstrap, group: this.name, offsets };
    await waitFor('the reset', () => resetOffsets(admin, reset).then(() => true), PATIENCE);
    this.truth.reached = offset;
    if (begin < offset) this.passOver({ begin, end: offset, name: 'skipped reset' });
  }

  passOver(gap: Gap): void {
    this.truth.gaps.push(gap);
    this.truth.end = Math.max(this.truth.end, gap.end);
  }
}

export class Scene {
  readonly gateway: Gateway;
  readonly topic: string;
  /** Where each partition's log ends. */
  readonly ends: number[];
  readonly groups: Group[] = [];
  /** Goes around the gateway, so that the test's own questions are no evidence. */
  readonly broker: KafkaClient;
  readonly #producer: KafkaClient;

  constructor(gateway: Gateway, topic: string, partitions = 1) {
    this.gateway = gateway;
    this.topic = topic;
    this.ends = Array.from({ length: partitions }, () => 0);
    this.broker = wireClient(gateway.stack.upstream);
    this.#producer = wireClient(gateway.bootstrap, 'billing-producer');
  }

  /** Where the first partition's log ends. */
  get end(): number {
    return this.ends[0]!;
  }

  group(client: ClientName, role: string, settings: Settings = {}): Group {
    return this.namedGroup(client, uniqueName(`${client}-${role}`), settings);
  }

  namedGroup(client: ClientName, name: string, settings: Settings = {}): Group {
    const group = new Group(this, client, name, settings);
    this.groups.push(group);
    return group;
  }

  /** Writes `count` records to each partition, through the gateway. */
  async produce(count: number): Promise<void> {
    for (let left = count; left > 0; left -= RECORDS_PER_BATCH) {
      const size = Math.min(left, RECORDS_PER_BATCH);
      for (const [partition, end] of this.ends.entries()) {
        const batch = buildBatch(Array.from({ length: size }, (_, index) => recordAt(end + index)));
        const write = async () =>
          size + (await this.#producer.produce(this.topic, partition, batch));
        this.ends[partition] = await waitFor('a batch to be written', write);
      }
    }
  }

  /** Keeps a few records coming until `done` holds. */
  async produceUntil(what: string, done: () => boolean): Promise<void> {
    await waitFor(what, () => this.produce(10).then(done), PATIENCE);
  }

  /** Deletes the first partition's records below an offset, as retention does. */
  expire(below: number): Promise<void> {
    return deleteRecords(this.gateway.stack.upstream, this.topic, below);
  }

  async breaches(): Promise<Breach[]> {
    const audit = await fetchAudit(this.gateway.auditor.url, `?topic=${this.topic}`);
    return this.groups.flatMap(({ truths }) => truths.flatMap((it) => checkAudit(it, audit)));
  }

  /** Waits until the audit breaks no rule. A false proof fails at once, and a finding is never forgotten. */
  expectAudited(): Promise<void> {
    return this.gateway.stack.keepingReports(this.topic, this.#askOracle());
  }

  /** Waits until these groups are complete up to the log's end. */
  async expectComplete(groups: Group[]): Promise<void> {
    const { stack, auditor } = this.gateway;
    await each(groups, ({ name }) =>
      stack.keepingReports(this.topic, auditor.judged(this.topic, name, this.end)),
    );
  }

  async #askOracle(): Promise<void> {
    let breaches: Breach[] = [];
    const decided = async () => {
      breaches = await this.breaches();
      return breaches.length === 0 || breaches.some(({ rule }) => rule === 'false proof');
    };
    await waitFor('the audit', decided, { timeoutMs: 60_000, intervalMs: 1000 }).catch((error) => {
      if (breaches.length === 0) throw error;
    });
    if (breaches.length === 0) return;
    throw new Error(['The audit is wrong:', ...breaches.map(describeBreach)].join('\n'));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const applications = this.groups.flatMap((group) => group.applications);
    await Promise.allSettled(applications.map((application) => application.stop()));
    this.broker.close();
    this.#producer.close();
  }
}

/** Resolves once the auditor knows the topic, as it does a topic that has been in use for a while. */
export async function openScene(gateway: Gateway, prefix: string, partitions = 1): Promise<Scene> {
  const topic = await freshTopic(gateway.stack.upstream, prefix, { partitions });
  const known = async () => (await gateway.auditor.partitions(topic)).length === partitions;
  await waitFor(`${topic} to be audited`, known, PATIENCE);
  return new Scene(gateway, topic, partitions);
}

/** Does the same for all at once. */
export function each<Item, Result>(
  items: Item[],
  act: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return Promise.all(items.map(act));
}
