/** Whose a series is: who is alerted, and who may see its figures. */
import { defaultOwnerOf, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { withoutFieldValues, type SeriesView } from '@kafka-gatekeeper/monitors/view';
import type { RecordAccess } from '../http/permissions.ts';
import type { ShownSeries } from './schemas.ts';

export type RulesByName = ReadonlyMap<string, GatekeeperRule>;

export function alertOwnerOf(series: SeriesView, rules: RulesByName): string {
  return series.owner ?? defaultOwnerOf(rules.get(series.rule)?.spec);
}

/** Returns the owner of all the records behind a series, or undefined if there may be several. */
function soleOwnerOf(series: SeriesView, rules: RulesByName): string | undefined {
  // A whole topic's outlier also names an owner, but its band comes from every owner's records.
  if (series.per === 'owner' && series.owner !== null) return series.owner;
  const rule = rules.get(series.rule);
  if (!rule) return undefined;
  const recordsNameOwners = Object.keys(rule.spec.owner ?? {}).some((key) => key !== 'default');
  return recordsNameOwners ? undefined : defaultOwnerOf(rule.spec);
}

/** Totals and outliers are made of field values, so they go only to those who may see samples. */
export function showSeries(
  series: SeriesView,
  rules: RulesByName,
  access: RecordAccess,
): ShownSeries {
  const alertOwner = alertOwnerOf(series, rules);
  const owner = soleOwnerOf(series, rules);
  const maySee = access.seesAll || (owner !== undefined && access.isInTeamOf(owner));
  if (maySee || !series.fieldValues) return { ...series, alertOwner };

  const groups = owner === undefined ? [] : access.groupsOf(owner);
  return { ...withoutFieldValues(series), alertOwner, hidden: { groups } };
}
