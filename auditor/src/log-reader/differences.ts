/** Turns a survey into reports. Only what the ledger does not know yet is reported. */
import { isDeepStrictEqual } from 'node:util';
import type { Fact } from '@kafka-gatekeeper/audit';
import { isIgnored, type Partition, type Policy } from '@kafka-gatekeeper/ledger';
import type { Survey, Surveyed } from './cluster.ts';

export function logChange(
  current: Partition | undefined,
  seen: Surveyed,
  policy: Policy,
  survey: Survey,
): Fact<'log'> | undefined {
  const { topic, topicId: topic_id, partition, bounds } = seen;
  const known = current?.topicId === topic_id ? current : undefined;
  if (!bounds) return known && stateChange(known, 'offline');

  const committed = new Map(seen.committed.filter(([group]) => !isIgnored({ policy }, group)));
  const groups = known?.groups ?? [];
  const samePolicy = isDeepStrictEqual(known?.policy, policy);
  const unchanged =
    known?.state === 'online' &&
    samePolicy &&
    knowsBounds(known, bounds) &&
    knowsGroups(known, committed, survey);
  if (unchanged) return undefined;

  const { allGroups, withMembers } = survey;
  const names = new Set([...committed.keys(), ...policy.groups, ...groups.map(({ name }) => name)]);
  return {
    kind: 'log',
    topic,
    topic_id,
    partition,
    state: 'online',
    bounds,
    committed: [...committed],
    all_groups: allGroups,
    without_members: [...names].filter((name) => allGroups && !withMembers.has(name)),
    policy: samePolicy ? undefined : policy,
  };
}

function knowsBounds(known: Partition, bounds: NonNullable<Surveyed['bounds']>): boolean {
  return (
    known.epoch === bounds.leader_epoch &&
    known.start >= bounds.start &&
    known.highWatermark >= bounds.high_watermark &&
    known.end >= bounds.end &&
    isDeepStrictEqual(known.inSync, bounds.in_sync ?? [])
  );
}

function knowsGroups(
  { groups }: Partition,
  committed: ReadonlyMap<string, number>,
  { allGroups, withMembers }: Survey,
): boolean {
  const sameOffset = groups.filter(
    ({ name, committedOffset }) => committedOffset === committed.get(name),
  );
  if (sameOffset.length !== committed.size) return false;
  // When a coordinator has failed, every group is reported as one that may have members.
  if (!allGroups) return groups.every(({ hasMembers }) => hasMembers);
  return groups.every(({ name, committedOffset, hasMembers }) => {
    const offsetIsGone = committedOffset !== null && !committed.has(name);
    return hasMembers === withMembers.has(name) && !offsetIsGone;
  });
}

export function stateChange(
  known: Partition,
  state: Fact<'log'>['state'],
): Fact<'log'> | undefined {
  const { topic, topicId: topic_id, partition } = known;
  return known.state === state ? undefined : { kind: 'log', topic, topic_id, partition, state };
}
