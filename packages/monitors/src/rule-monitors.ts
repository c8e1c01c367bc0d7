/** The monitors of one rule on one topic. */
import { kindOfMonitor, UNKNOWN_OWNER, type Monitor as Declaration } from '@kafka-gatekeeper/crds';
import type { Candidate, Feed, MonitoredRule, RecordValues } from './api.ts';
import { createMonitor, fieldsOf, meaningOf, movedOwners } from './kinds.ts';
import type { Context, Monitor } from './monitor.ts';
import type { SavedMonitor, SavedRule } from './state.ts';
import { Unique } from './unique/unique.ts';
import type { MonitorKind } from './view.ts';

export type TopicContext = Omit<Context, 'perOwner' | 'since'>;

export interface Running {
  readonly name: string;
  readonly kind: MonitorKind;
  readonly per: Declaration['per'];
  readonly meaning: string;
  readonly since: number;
  /** Where the monitor's fields are among the feed's. */
  readonly slots: readonly number[];
  readonly monitor: Monitor;
}

/** A monitor from before a restart, or from before a change of rules, when it is still `live`. */
type Earlier = SavedMonitor & { readonly live?: Monitor };
export type EarlierRule = Omit<SavedRule, 'monitors'> & { readonly monitors: readonly Earlier[] };

/** Pairs each declaration with the earlier monitor of the same meaning, by name where it can. */
function pair(
  wanted: readonly { name: string; meaning: string }[],
  earlier: readonly Earlier[],
): (Earlier | undefined)[] {
  const free = new Set(earlier);
  const claim = (fits: (each: Earlier) => boolean): Earlier | undefined => {
    const found = [...free].find(fits);
    if (found) free.delete(found);
    return found;
  };
  return wanted
    .map(({ name, meaning }) => claim((each) => each.name === name && each.meaning === meaning))
    .map((found, at) => found ?? claim((each) => each.meaning === wanted[at]!.meaning));
}

function setOffset(offsets: number[], partition: number, offset: number): void {
  while (offsets.length < partition) offsets.push(0);
  offsets[partition] = offset;
}

export class RuleMonitors implements Feed {
  readonly rule: string;
  readonly fields: readonly string[];
  readonly running: readonly Running[];
  readonly #context: TopicContext;
  readonly #ownerMap: SavedRule['ownerMap'];
  readonly #countedTo: number[];
  /** How far this process has been fed, so that a fetch which is repeated does no harm. */
  readonly #fedTo: number[] = [];

  constructor({ name, spec }: MonitoredRule, context: TopicContext, earlier?: EarlierRule) {
    const declarations = spec.monitors ?? [];
    const { timeline } = context;
    this.rule = name;
    this.fields = [...new Set(declarations.flatMap(fieldsOf))];
    this.#context = context;
    this.#ownerMap = Object.entries(spec.owner?.map ?? {});
    this.#countedTo = [...(earlier?.countedTo ?? timeline.positions)];

    const wanted = declarations.map((each) => ({
      name: each.name,
      meaning: meaningOf(each, spec),
    }));
    const paired = pair(wanted, earlier?.monitors ?? []);
    // A table of keys cannot be saved, so it is handed on. All other memory is freed first.
    for (const each of earlier?.monitors ?? []) {
      if (!(each.live instanceof Unique && paired.includes(each))) each.live?.close();
    }
    const moved = earlier ? movedOwners(earlier.ownerMap, spec) : [];
    this.running = declarations.map((declaration, at) => {
      const { per } = declaration;
      const { live, state, since = timeline.startOfUnread } = paired[at] ?? {};
      const own = { ...context, since, perOwner: per === 'owner' };
      const monitor = live instanceof Unique ? live : createMonitor(declaration, spec, own, state);
      if (per === 'owner') for (const owner of moved) monitor.forget(owner);
      const slots = fieldsOf(declaration).map((field) => this.fields.indexOf(field));
      return { ...wanted[at]!, kind: kindOfMonitor(declaration), per, since, slots, monitor };
    });
  }

  add(partition: number, offset: number, timestamp: number, record: RecordValues): void {
    if (offset < (this.#fedTo[partition] ?? 0)) return;
    setOffset(this.#fedTo, partition, offset + 1);
    const counted = offset < (this.#countedTo[partition] ?? 0);
    if (!counted) setOffset(this.#countedTo, partition, offset + 1);
    const at = this.#context.timeline.arrival(partition, offset, timestamp);
    const named = !record.defaulted && record.owner !== UNKNOWN_OWNER;
    for (const { kind, slots, monitor } of this.running) {
      if (counted && kind !== 'unique') continue;
      const values = slots.map((slot) => record.values[slot]);
      monitor.add(at, record.owner, values, named);
    }
  }

  truncate(partition: number, offset: number): void {
    setOffset(this.#fedTo, partition, offset);
    setOffset(this.#countedTo, partition, offset);
  }

  candidates(): Candidate[] {
    return this.running.flatMap(({ monitor, slots }) => {
      if (!(monitor instanceof Unique)) return [];
      const own = (record?: RecordValues): RecordValues | undefined =>
        record && { owner: record.owner, values: slots.map((slot) => record.values[slot]) };
      return monitor.suspects().map((suspect): Candidate => ({
        rule: this.rule,
        first: suspect.first,
        second: suspect.second,
        resolve: (first, second) => monitor.resolve(suspect, own(first), own(second)),
      }));
    });
  }

  /** The result shares its parts with the monitors. */
  save(): SavedRule {
    const monitors = this.running.map(({ name, meaning, since, monitor }) => {
      return { name, meaning, since, state: monitor.save() };
    });
    return { name: this.rule, countedTo: this.#countedTo, ownerMap: this.#ownerMap, monitors };
  }

  /** Gives the monitors to the rule's next version, which closes those that it does not keep. */
  handOver(): EarlierRule {
    const saved = this.save();
    const monitors = saved.monitors.map((each, at) => ({
      ...each,
      live: this.running[at]!.monitor,
    }));
    return { ...saved, monitors };
  }

  close(): void {
    for (const { monitor } of this.running) monitor.close();
  }
}
