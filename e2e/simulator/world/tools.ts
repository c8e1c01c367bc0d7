/** The clients that belong to no group. */
import { Connection, type ClientProgram } from './connection.ts';
import { Consumer } from './consumer.ts';
import type { PartitionOffset } from './gateway.ts';
import type { Group } from './group.ts';
import type { World } from './world.ts';

/** Half of the tools keep their library's default client id, where the consumers do. */
function toolOf(world: World, role: string, group: Group, direct = false): ClientProgram {
  const looksAlike = world.has('shared-id') && world.random.chance(0.5);
  return world.program(role, looksAlike ? group.clientId() : role, group.library, direct);
}

function offsetsOf(world: World, group: Group): PartitionOffset[] {
  return world.logs.map((log) => ({ log, offset: group.offsetOn(log).stored }));
}

/** Kafka's own tool looks the offsets up first. A program that calls the admin API need not. */
export function resetOffsets(world: World, group: Group): void {
  const { random } = world;
  const direct = world.strikes('bypass', 0.5);
  const program = toolOf(world, 'admin', group, direct);
  const by = world.partyOf(program, group.name, false);
  const connection = new Connection(world, program);
  world.trace?.(
    `${program.name} resets ${group.name} as ${by.identity} through ${connection.name}`,
  );
  if (direct) world.disturb({ cause: 'bypass', group: group.name });
  const isBlind = !connection.tapped || !random.chance(0.6);
  if (!isBlind) {
    connection.tapped!.lookUp(group.name, false)(offsetsOf(world, group));
    for (const log of world.logs) group.offsetOn(log).look()();
  }

  const offsets = offsetsOf(world, group).map(({ log, offset }) => {
    const goesForward = offset <= log.end && random.chance(0.5);
    return { log, offset: random.between(Math.max(log.start, goesForward ? offset : 0), log.end) };
  });
  const commit = { group: group.name, member: undefined, transactional: false, offsets };
  const answered = connection.tapped?.commit(commit);
  const act = (): (() => void) => {
    const route = direct ? 'direct' : 'gateway';
    for (const { log, offset } of offsets) {
      if (world.logs.includes(log)) group.offsetOn(log).store({ offset, by, route, isBlind });
    }
    return () => answered!(true);
  };
  connection.request(act, () => connection.close());
}

export function startLagExporter(world: World): void {
  const program = toolOf(world, 'lag-exporter', world.groups[0]!);
  let connection: Connection | undefined;
  const scrape = (): void => {
    if (!connection?.isOpen) connection = new Connection(world, program);
    for (const group of world.groups) {
      connection.tapped!.lookUp(group.name, false)(offsetsOf(world, group));
    }
    for (const log of world.logs) connection.tapped!.list('latest', { log, offset: log.end });
    world.after(world.random.between(2000, 10_000), scrape);
  };
  scrape();
}

/** As `kcat -C` does. It may start where a group stands, to see what that group is stuck on. */
export function startReader(world: World): void {
  const { random } = world;
  const group = random.pick(world.groups);
  const reader = new Consumer(world, group.library, toolOf(world, 'reader', group));
  for (const { log, offset } of offsetsOf(world, group)) {
    reader.take(log, random.pick([log.start, log.end, offset, random.between(log.start, log.end)]));
  }
  world.after(random.between(1000, 30_000), () => reader.stop());
}
