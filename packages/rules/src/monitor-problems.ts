/** Finds what the schema cannot see in a rule's monitors. */
import {
  comparableOwner,
  durationMs,
  MONITOR_KINDS,
  type GatekeeperRule,
  type Monitor,
} from '@kafka-gatekeeper/crds';
import { isTimeZone } from '@kafka-gatekeeper/serde';
import { didYouMean } from './did-you-mean.ts';
import { problemAt, type Problem } from './problem.ts';

const NUMBER_TYPES: readonly string[] = ['int', 'double', 'decimal'];
const DAY_MS = durationMs('1d');
const LONGEST = '31d';
/** A `change` of this much would let nearly anything pass. It was meant as a percentage. */
const LIKELY_PERCENT = 10;

type Spec = GatekeeperRule['spec'];
/** A place inside a monitor, and what is wrong there. */
type Fault = [path: Problem['path'], message: string];

function* periodFaults(path: Problem['path'], period: string): Generator<Fault> {
  if (durationMs(period) > durationMs(LONGEST))
    yield [path, `must be at most ${LONGEST}, but is ${period}`];
}

function* fieldFaults(
  path: Problem['path'],
  name: string,
  { fields }: Spec,
  wanted: 'number' | 'any',
): Generator<Fault> {
  const field = fields.find((each) => each.name === name);
  const quoted = JSON.stringify(name);
  // A key needs no type, so its fields need no declaration.
  if (!field && wanted === 'number') {
    const names = fields.map((each) => each.name);
    yield [path, `${quoted} is not declared in spec.fields${didYouMean(name, names)}`];
  } else if (/\[\*?\]/.test(name)) {
    yield [path, `${quoted} is inside a list, and a monitor needs one value for each record`];
  } else if (field && wanted === 'number' && !NUMBER_TYPES.includes(field.type)) {
    yield [path, `${quoted} must be an int, a double or a decimal, but its type is ${field.type}`];
  }
}

function* boundsFaults(kind: string, bounds: NonNullable<Monitor['volume']>): Generator<Fault> {
  const { window, min, max, change, zone } = bounds;
  const windowMs = durationMs(window);
  yield* periodFaults([kind, 'window'], window);
  if (min === undefined && max === undefined && change === undefined)
    yield [[kind], 'set min, max or change'];
  if (min !== undefined && max !== undefined && min > max)
    yield [[kind, 'min'], `must be at most max (${max}), but is ${min}`];
  for (const bound of ['min', 'max'] as const) {
    if (kind === 'volume' && (bounds[bound] ?? 0) < 0)
      yield [[kind, bound], `counts records, so it must be at least 0, but is ${bounds[bound]}`];
  }
  if (change !== undefined && change >= LIKELY_PERCENT) {
    const remedy = `For ${change}%, write ${change / 100}`;
    yield [[kind, 'change'], `is a ratio and must be under ${LIKELY_PERCENT}. ${remedy}`];
  }
  if (change !== undefined && DAY_MS % windowMs !== 0 && windowMs !== 7 * DAY_MS) {
    const remedy = 'must divide a day (such as 10m, 1h or 1d) or be 7d';
    yield [
      [kind, 'window'],
      `${remedy}, so that change can find it a week before, but is ${window}`,
    ];
  }
  if (zone === undefined) return;
  if (change === undefined) yield [[kind, 'zone'], 'has no effect without change'];
  else if (!isTimeZone(zone))
    yield [
      [kind, 'zone'],
      `must be a time zone such as Europe/Paris, but is ${JSON.stringify(zone)}`,
    ];
}

function* ownersFaults(owners: readonly string[], per: string, spec: Spec): Generator<Fault> {
  if (per !== 'owner') yield [['freshness', 'owners'], 'needs per: owner'];
  if (!spec.owner?.ignoreCase) return;
  const givenByRule = [spec.owner.default, ...Object.values(spec.owner.map ?? {})];
  for (const [index, owner] of owners.entries()) {
    const normal = comparableOwner(spec, owner);
    if (owner === normal || givenByRule.includes(owner)) continue;
    const message = `no record can have this owner, because of owner.ignoreCase. Write ${JSON.stringify(normal)}`;
    yield [['freshness', 'owners', index], message];
  }
}

function* faults(monitor: Monitor, spec: Spec): Generator<Fault> {
  const { freshness, volume, sum, unique, outlier } = monitor;
  const kinds = MONITOR_KINDS.filter((kind) => monitor[kind]);
  if (kinds.length === 0) yield [[], `set one of ${MONITOR_KINDS.join(', ')}`];
  if (kinds.length > 1) yield [[], `has ${kinds.join(' and ')}. Give each a monitor of its own`];
  if (monitor.per === 'owner' && !spec.owner)
    yield [['per'], "is owner, but the rule has no spec.owner to find a record's owner by"];
  if (freshness) yield* periodFaults(['freshness', 'within'], freshness.within);
  if (freshness?.owners) yield* ownersFaults(freshness.owners, monitor.per, spec);
  if (volume) yield* boundsFaults('volume', volume);
  if (sum) yield* boundsFaults('sum', sum);
  if (sum) yield* fieldFaults(['sum', 'field'], sum.field, spec, 'number');
  if (outlier) yield* fieldFaults(['outlier', 'field'], outlier.field, spec, 'number');
  if (!unique) return;
  yield* periodFaults(['unique', 'window'], unique.window);
  for (const [index, name] of unique.fields.entries()) {
    const path = ['unique', 'fields', index];
    if (unique.fields.indexOf(name) < index)
      yield [path, `${JSON.stringify(name)} is listed twice`];
    else yield* fieldFaults(path, name, spec, 'any');
  }
}

export function* monitorProblems({ spec }: GatekeeperRule): Generator<Problem> {
  const monitors = spec.monitors ?? [];
  for (const [index, monitor] of monitors.entries()) {
    const place = ['spec', 'monitors', index];
    if (monitors.findIndex(({ name }) => name === monitor.name) < index)
      yield problemAt(
        [...place, 'name'],
        `another monitor is named ${JSON.stringify(monitor.name)}`,
      );
    for (const [path, message] of faults(monitor, spec))
      yield problemAt([...place, ...path], message);
  }
}
