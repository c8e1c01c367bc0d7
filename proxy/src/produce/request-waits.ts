/**
 * Decides whether a Produce request must wait for another server before its batches can be checked.
 * It remembers each wait, so that the request never waits twice for the same thing.
 */
import type { RecordView, RuleSet, SlowStep, TopicValidator } from '@kafka-gatekeeper/rules';
import { RecordCursor } from '@kafka-gatekeeper/wire';
import type { ConnectedClient } from '../extension.ts';
import type { Quarantine } from '../quarantine/quarantine.ts';
import type { OpenBatch } from './open-batch.ts';
import type { PartitionMap } from './partition-map.ts';

/**
 * Who gets a share of the requests to the registry. A principal gains nothing by opening more
 * connections. Without one, each connection has a share: behind a load balancer many producers have
 * one host, and many keep their library's default client id.
 */
export function askerOf({ principal, address }: ConnectedClient): string {
  return principal === undefined ? `connection ${address}` : `principal ${principal}`;
}

function* recordViews({ batch, records }: OpenBatch): Generator<RecordView> {
  const cursor = new RecordCursor(batch, records);
  while (cursor.next()) yield cursor;
}

export class RequestWaits {
  // Most requests never wait, so the set is created on first use.
  #topics: Set<string> | undefined;
  /** The rules for which the request's schemas were fetched. Other rules may need other schemas. */
  fetchedFor: RuleSet | undefined;
  /** What the broker answered when asked to authorise the client. It counts unless it did so. */
  denials: PartitionMap<number> | undefined;

  /** The step that reads the topic's settings and readies it for marks, if that is still needed. */
  forTopic(quarantine: Quarantine, topic: string): SlowStep | undefined {
    if (this.#topics?.has(topic) || quarantine.isPrepared(topic)) return undefined;
    return async () => {
      this.#topics ??= new Set();
      // Several batches of the request can be for this topic.
      if (this.#topics.has(topic)) return;
      this.#topics.add(topic);
      await quarantine.prepare(topic);
    };
  }

  /** The step that fetches the schemas of a batch, if one is still needed. */
  forSchemas(
    rules: RuleSet,
    { prepare }: TopicValidator,
    client: ConnectedClient,
    open: OpenBatch,
  ): SlowStep | undefined {
    if (prepare === undefined || this.fetchedFor === rules) return undefined;
    const step = prepare(recordViews(open), askerOf(client));
    return step && (() => this.#fetch(rules, step));
  }

  #fetch(rules: RuleSet, step: SlowStep): Promise<void> {
    this.fetchedFor = rules;
    return step();
  }
}
