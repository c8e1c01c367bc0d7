/** Turns a survey into reports. Only what the ledger does not know yet is reported. */
import { isDeepStrictEqual } from 'node:util';
import type { Fact } from '@kafka-gatekeeper/audit';
import type { History, Policy } from '../ledger/state.ts';
import type { Surveyed } from './cluster.ts';

export function logChange(
  known: History | undefined,
  seen: Surveyed,
  policy: Policy,
  allGroups: boolean,
): Fact<'log'> | undefined {
  const { topic, topicId: topic_id, partition, bounds, committed } = seen;
  const history = known?.topicId === topic_id ? known : undefined;
  if (!bounds) return history && stateChange(history, 'offline');

  const samePolicy = isDeepStrictEqual(history?.policy, policy);
  const unchanged =
    history?.state === 'online' &&
    samePolicy &&
    history.epoch === bounds.leader_epoch &&
    history.start >= bounds.start &&
    history.highWatermark >= bounds.high_watermark &&
    history.end >= bounds.end &&
    sameOffsets(history, new Map(committed), allGroups);
  if (unchanged) return undefined;
  return {
    kind: 'log',
    topic,
    topic_id,
    partition,
    state: 'online',
    bounds,
    committed,
    all_groups: allGroups,
    policy: samePolicy ? undefined : policy,
  };
}

export function stateChange(
  history: History,
  state: Fact<'log'>['state'],
): Fact<'log'> | undefined {
  const { topic, topicId: topic_id, partition } = history;
  return history.state === state ? undefined : { kind: 'log', topic, topic_id, partition, state };
}

function sameOffsets(
  history: History,
  committed: Map<string, number>,
  allGroups: boolean,
): boolean {
  let known = 0;
  for (const group of history.groups) {
    const offset = committed.get(group.name);
    if (offset !== undefined && offset === group.polled) known++;
    const vanished = offset === undefined && group.committed !== null && group.absentAt === null;
    if (vanished && allGroups) return false;
  }
  return known === committed.size;
}
