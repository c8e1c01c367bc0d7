/** Tells which rules say what a good record is in a way that version 0.1.0 does not understand. */
import type { Field, GatekeeperRule } from '@kafka-gatekeeper/crds';
import { checkExpression } from '../cel/check-expression.ts';
import type { Scope } from '../cel/scope.ts';
import { declareFields } from './declarations.ts';

/** Version 0.1.0 takes `[]` for part of a key, so it loads such a name and never finds the field. */
const LIST_STEP = /\[\*?\](?=$|[.[])|\\\[\*?\]/;

function hasNewerProperty({ type, nullable, fromString, formats, closed }: Field): boolean {
  // Only Ctrip's format had decimals, and they were never strings.
  const isNewerType = type === 'date' || (type === 'decimal' && fromString !== false);
  return isNewerType || Boolean(nullable || fromString || formats || closed);
}

/** An expression that loads in its field, and not outside it, must use `it`. */
function usesIt({ rule }: Field, scope: Scope): boolean {
  if (rule === undefined || !/\bit\b/.test(rule)) return false;
  try {
    checkExpression(rule, scope);
    return false;
  } catch {
    return true;
  }
}

/** Whether a rule that loads has a newer kind of path or field, or uses `it`. */
export function needsNewerEngine({ spec }: GatekeeperRule): boolean {
  const { fields, owner, root, when, key, closed, schema, lists } = spec;
  if (root || when || key || closed || schema || lists || fields.some(hasNewerProperty))
    return true;
  const names = [...fields.map(({ name }) => name), owner?.key ?? ''];
  if (names.some((name) => LIST_STEP.test(name))) return true;
  const scope = declareFields(spec);
  return fields.some((field) => usesIt(field, scope));
}
