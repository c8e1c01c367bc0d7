/** The world, as the real log reader sees it. */
import type { Cluster, Surveyed, SurveyScope } from '../../../auditor/src/log-reader/cluster.ts';
import { PRODUCER_ID } from '../world/batch.ts';
import { TOPIC, type Log } from '../world/log.ts';
import type { World } from '../world/world.ts';

export function clusterOf(world: World): Cluster {
  return {
    async survey(scope) {
      const partitions = world.logs.map((log) => survey(world, log, scope));
      const names = world.groups.filter((it) => it.hasMembers).map(({ name }) => name);
      return { partitions, deleted: new Set(), allGroups: true, withMembers: new Set(names) };
    },
    async fetch({ partition }, offset) {
      const log = world.logs[partition]!;
      if (offset < log.start || offset > log.end) throw new RangeError('offset out of range');
      const batches = log.batchesFrom(offset, 16);
      const aborted = batches
        .filter(({ entries }) => entries[0]!.kind === 'aborted')
        .map(({ baseOffset }) => ({ producerId: PRODUCER_ID, firstOffset: baseOffset }));
      return { records: Buffer.concat(batches.map(({ encoded }) => encoded.bytes)), aborted };
    },
    withheldIn: async () => () => true,
  };
}

function survey(world: World, log: Log, scope: SurveyScope): Surveyed {
  const { topicId, partition, start, end, epoch, leader } = log;
  const place = { topic: TOPIC, topicId, partition };
  const committed = world.groups
    .map((group): [string, number] => [group.name, group.offsetOn(log).stored])
    .filter(([, offset]) => offset >= 0);
  if (!log.online) return { ...place, leaderId: -1, committed };
  const epochs = Array.from({ length: epoch }, (_, it) => it).slice(scope.knownEpoch(place) ?? 0);
  const bounds = {
    start,
    high_watermark: end,
    end,
    leader_epoch: epoch,
    epoch_ends: epochs.map((it): [number, number] => [it, log.endOfEpoch(it)]),
    leader,
    in_sync: [...log.inSync],
  };
  return { ...place, leaderId: leader, bounds, committed };
}
