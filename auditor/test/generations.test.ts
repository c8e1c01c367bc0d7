/** Which snapshots count when the report topic is made again, whenever the auditors are stopped. */
import { reportKey, reportPartition } from '@kafka-gatekeeper/audit';
import { Ledger, newPartition } from '@kafka-gatekeeper/ledger';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeSnapshot, restoreLedger } from '../../packages/stored/src/snapshot/snapshot.ts';
import { Snapshots } from '../src/state/snapshots.ts';
import { sampleLines, snapshotRecord } from './stored.ts';

const PARTITIONS = [...Array(20).keys()];
const homeOf = (partition: number, shards: number) =>
  reportPartition(reportKey('billing', partition), shards);

/** A state topic that is compacted after every write. */
class StateTopic {
  readonly records = new Map();

  write(records) {
    for (const record of records) {
      this.records.delete(String(record.key));
      if (record.value) this.records.set(String(record.key), record);
    }
  }

  read(topicId: string, partitions: number) {
    const snapshots = new Snapshots({ topicId, partitions });
    for (const record of this.records.values()) snapshots.add(record);
    return snapshots;
  }

  /** An auditor starts, changes one shard's ledger, stores it, and is killed. */
  run(topicId: string, shards: number, shard: number, change: (ledger: Ledger) => void = () => {}) {
    const snapshots = this.read(topicId, shards);
    const ledger = load(snapshots, shard, shards);
    change(ledger);
    const place = { shard, slot: snapshots.freeSlot(shard), time: 0 };
    this.write(snapshots.recordsOf(encodeSnapshot(ledger), place));
    this.write(this.read(topicId, shards).tombstones());
  }
}

function load(snapshots: Snapshots, shard: number, shards: number): Ledger {
  const ledger = snapshots.open(shard, ({ own, earlier, next }) =>
    own ? restoreLedger(shard, shards, own) : Ledger.carryOver(shard, shards, earlier, next),
  );
  return ledger ?? new Ledger(shard, shards);
}

function firstGeneration(): StateTopic {
  const topic = new StateTopic();
  for (const shard of [0, 1, 2]) {
    topic.run('first', 3, shard, (ledger) => {
      ledger.next = 100 + shard;
      for (const partition of PARTITIONS.filter((it) => homeOf(it, 3) === shard))
        ledger.restore(newPartition('billing', partition, { at: 0, clock: 0 }));
    });
  }
  return topic;
}

test('each partition is found once and at its latest, however many generations were cut short', async () => {
  const generation = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.array(fc.nat(), { maxLength: 9 }));
  const property = fc.property(fc.array(generation, { maxLength: 4 }), (generations) => {
    const topic = firstGeneration();
    const ends = PARTITIONS.map(() => 0);
    for (const [index, [shards, runs]] of generations.entries()) {
      for (const shard of runs.map((run) => run % shards)) {
        topic.run(`topic-${index}`, shards, shard, (ledger) => {
          for (const partition of ledger.partitions()) partition.end++;
        });
        for (const partition of PARTITIONS)
          if (homeOf(partition, shards) === shard) ends[partition]++;
      }
    }
    const found = [0, 1].flatMap((shard) => [
      ...load(topic.read('last', 2), shard, 2).partitions(),
    ]);
    expect(found.sort((a, b) => a.partition - b.partition).map(({ end }) => end)).toEqual(ends);
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('an earlier generation is deleted once every shard has two snapshots in the new one', () => {
  const topic = firstGeneration();
  const earlierKeys = () => [...topic.records.keys()].filter((key) => key.startsWith('first'));
  for (const shard of [0, 0, 0, 1]) topic.run('second', 2, shard);
  expect(earlierKeys()).toHaveLength(3);
  topic.run('second', 2, 1);
  expect(earlierKeys()).toEqual([]);
});

test('a replica that has not noticed the new topic keeps its snapshots when they are deleted', () => {
  const topic = firstGeneration();
  const late = topic.read('first', 3);
  for (const key of topic.records.keys())
    late.add({ key: Buffer.from(key), value: null, headers: [] });
  expect(load(late, 0, 3).next).toBe(100);
});

test('a new topic is read from its start, and one that has grown from where each shard stood', () => {
  const positions = (topicId: string) =>
    [0, 1, 2, 3].map((shard) => load(firstGeneration().read(topicId, 4), shard, 4).next);
  expect(positions('second')).toEqual([0, 0, 0, 0]);
  expect(positions('first')).toEqual([100, 101, 102, 0]);
});

test('what version 1 stored stays until the report topic is made again, and is then carried over', () => {
  const stored = sampleLines('ten-topics/snapshots.jsonl');
  const topic = new StateTopic();
  topic.write(stored.map(snapshotRecord));
  const [upgraded, remade] = [topic, new StateTopic()];
  remade.write(topic.records.values());

  for (const shard of [0, 1, 0, 1]) upgraded.run(stored[0].label.source, 2, shard);
  expect(upgraded.records.size).toBe(6);
  for (const shard of [0, 0]) remade.run('second', 1, shard);
  expect(remade.records.size).toBe(2);
  expect([...load(remade.read('second', 1), 0, 1).partitions()]).toHaveLength(10);
});
