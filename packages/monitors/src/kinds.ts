/** Turns a monitor's declaration into what runs it. */
import { hash } from 'node:crypto';
import {
  comparableOwner,
  durationMs,
  kindOfMonitor,
  type Monitor as Declaration,
} from '@kafka-gatekeeper/crds';
import type { MonitoredRule } from './api.ts';
import { Freshness } from './freshness.ts';
import type { Context, Monitor } from './monitor.ts';
import { Outlier } from './outlier/outlier.ts';
import type { KindState } from './state.ts';
import { DAY, WEEK } from './time.ts';
import { Unique } from './unique/unique.ts';
import { Windows } from './windows/windows.ts';

type Spec = MonitoredRule['spec'];

/** The parts of a field's declaration that do not change the value which is read. */
const VERDICT_ONLY = new Set(['rule', 'message', 'action', 'optional', 'nullable']);

export function fieldsOf({ sum, outlier, unique }: Declaration): string[] {
  const number = sum ?? outlier;
  return number ? [number.field] : (unique?.fields ?? []);
}

function entriesBut(object: object, omitted: ReadonlySet<string>): [string, unknown][] {
  const entries = Object.entries(object);
  const kept = entries.filter(([key, value]) => !omitted.has(key) && value !== undefined);
  return kept.sort(([a], [b]) => (a < b ? -1 : 1));
}

/** Equal for two monitors that count the same things, whatever their names and bounds. */
export function meaningOf(declaration: Declaration, spec: Spec): string {
  const { per, volume, sum, unique } = declaration;
  const window = (volume ?? sum ?? unique)?.window;
  const declared = fieldsOf(declaration).map(
    (name) => spec.fields.find((f) => f.name === name) ?? { name },
  );
  const fields = declared.map((field) => entriesBut(field, VERDICT_ONLY));
  // A change to the map concerns only some owners. See `movedOwners`.
  const owner = per === 'owner' ? entriesBut(spec.owner ?? {}, new Set(['map'])) : null;
  const root = fields.length > 0 || owner ? spec.root : undefined;
  const meaning = [
    kindOfMonitor(declaration),
    window && durationMs(window),
    fields,
    owner,
    root,
    spec.when,
  ];
  return hash('sha256', JSON.stringify(meaning), 'base64url').slice(0, 22);
}

/** The owners that gain or lose records by a change to `owner.map`. Their history is void. */
export function movedOwners(before: readonly [string, string][], spec: Spec): Set<string> {
  const old = new Map(before);
  const now = new Map(Object.entries(spec.owner?.map ?? {}));
  const moved = new Set<string>();
  for (const name of new Set([...old.keys(), ...now.keys()])) {
    if (old.get(name) === now.get(name)) continue;
    const unmapped = comparableOwner(spec, name);
    moved.add(old.get(name) ?? unmapped).add(now.get(name) ?? unmapped);
  }
  return moved;
}

export function createMonitor(
  declaration: Declaration,
  spec: Spec,
  context: Context,
  saved?: KindState,
): Monitor {
  const { freshness, volume, sum, unique, outlier } = declaration;
  if (freshness) {
    const settings = {
      withinMs: durationMs(freshness.within),
      listed: freshness.owners && new Set(freshness.owners),
    };
    return new Freshness(context, settings, saved?.kind === 'freshness' ? saved : undefined);
  }
  if (unique) {
    const optional = unique.fields.map((name) =>
      spec.fields.some((field) => field.name === name && (field.optional || field.nullable)),
    );
    const settings = { fields: unique.fields, optional, windowMs: durationMs(unique.window) };
    return new Unique(context, settings, saved?.kind === 'unique' ? saved : undefined);
  }
  if (outlier) return new Outlier(context, outlier, saved?.kind === 'outlier' ? saved : undefined);
  const bounds = (volume ?? sum)!;
  const settings = { ...bounds, windowMs: durationMs(bounds.window) };
  return new Windows(context, settings, saved?.kind === 'windows' ? saved : undefined);
}

function lookBackOf({ freshness, volume, sum, unique, outlier }: Declaration): number {
  if (freshness) return durationMs(freshness.within);
  if (unique) return durationMs(unique.window);
  if (outlier) return WEEK;
  const { change, window } = (volume ?? sum)!;
  return change === undefined ? 0 : WEEK + DAY + 2 * durationMs(window);
}

/** How much of the log's past would spare these rules' monitors their wait for history. */
export function lookBackMs(rules: readonly MonitoredRule[]): number {
  return Math.max(0, ...rules.flatMap(({ spec }) => spec.monitors ?? []).map(lookBackOf));
}
