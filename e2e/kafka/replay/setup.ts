import { expect } from 'vitest';
import { buildBatch, Fetch, readRecords } from '@kafka-gatekeeper/wire';
import {
  type Finished,
  freshTopic,
  runGatekeeper,
  sharedBootstrap,
  storedRecords,
  type TopicOptions,
  uniqueName,
} from '../../src/index.ts';
import { costRule } from '../billing.ts';
import type { RawClient } from '../proxy/raw-client.ts';
import { scene, type Scene } from '../proxy/setup.ts';

/** Under these, `bad` records pass, and a cost below -2 still fails. */
export const CORRECTED = { fields: [{ name: 'cost', type: 'double', rule: 'cost >= -2' }] };

export interface ReplayScene extends Scene {
  letters: string;
  topicPrefix: string;
  /** Puts the corrected rule in force. */
  correct: () => Promise<void>;
  /** The command's arguments, with the rules that the proxy has. Later flags win. */
  replayArguments: (...more: string[]) => string[];
  /** The JSON summary, with the exit code as `code`. */
  replay: (...more: string[]) => Promise<Record<string, unknown>>;
  release: (...more: string[]) => Promise<Finished>;
}

/** A gateway with a quarantine log and a journal of its own. */
export async function replayScene(
  action: string,
  { withLetters = true, config = {} as TopicOptions['config'], letterPartitions = 1 } = {},
): Promise<ReplayScene> {
  const upstream = sharedBootstrap();
  const letters = await freshTopic(upstream, 'letters', { partitions: letterPartitions });
  const topicPrefix = uniqueName('replay');
  const spec = { action, deadLetter: withLetters ? { topic: letters } : undefined };
  const common = ['--upstream', upstream, '--topic-prefix', topicPrefix];
  const base = await scene({ spec, config, args: ['--topic-prefix', topicPrefix] });
  const { topic, proxy } = base;
  const replayArguments = (...more: string[]): string[] => [
    'replay',
    ...common,
    '--rules',
    proxy.rulesPath,
    ...more,
  ];
  return {
    ...base,
    letters,
    topicPrefix,
    correct: () => proxy.setRules([costRule('cost', [topic], { ...spec, ...CORRECTED })]),
    replayArguments,
    async replay(...more) {
      const { code, stdout, stderr } = await runGatekeeper(
        replayArguments('--output', 'json', ...more),
      );
      expect(stdout, stderr).not.toBe('');
      return { code, ...(JSON.parse(stdout) as object) };
    },
    release: (...more) => runGatekeeper(['release', ...common, '--topic', topic, ...more]),
  };
}

/** The values that a read_committed consumer with no gateway gets, marked ones left out. */
export async function visibleValues(topic: string): Promise<(string | null)[]> {
  const records = await storedRecords(sharedBootstrap(), topic);
  return records
    .filter(
      ({ aborted, headers }) =>
        !aborted && !headers.some(([, value]) => value.includes('"Quarantine"')),
    )
    .map(({ value }) => value);
}

/** What the gateway serves of partition 0, from its start. */
export async function servedValues(client: RawClient, topic: string): Promise<string[]> {
  const partitions = [{ partition: 0, partitionMaxBytes: 16 << 20 }];
  const { responses } = await client.call(Fetch, 12, { topics: [{ topic, partitions }] });
  return [...readRecords(responses[0]!.partitions[0]!.records!)].map(({ value }) => String(value));
}

export function keyed(key: string, value: string | null, timestamp?: number): Buffer {
  return buildBatch([
    { key: Buffer.from(key), value: value === null ? null : Buffer.from(value), timestamp },
  ]);
}
