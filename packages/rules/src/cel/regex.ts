/** `matches()` on RE2, which takes linear time. JavaScript's own RegExp backtracks. */
import { RE2JS } from 're2js';
import { charge } from './budget.ts';
import { Failure } from './failure.ts';

export const MAX_REGEX_PROGRAM = 10_000;

/** A match of up to this many steps (characters times instructions) adds no charge for its size. */
export const FREE_REGEX_STEPS = 10_000;
export const STEPS_PER_UNIT = 20;

/**
 * Compiled patterns, by their text. The references are weak, because a compiled pattern can take a
 * megabyte and records can supply many patterns.
 */
const compiled = new Map<string, WeakRef<RE2JS>>();
const collected = new FinalizationRegistry<string>((pattern) => {
  if (compiled.get(pattern)?.deref() === undefined) compiled.delete(pattern);
});
const held = new WeakMap<object, RE2JS>();

/** Compiles a pattern, and keeps it compiled for as long as `holder` lives. */
export function keepRegexCompiled(pattern: string, holder: object): void {
  held.set(holder, compileRegex(pattern));
}

/** Compiles a pattern, or finds it in the cache. The error for a bad pattern may quote it. */
export function compileRegex(pattern: string): RE2JS {
  let regex = compiled.get(pattern)?.deref();
  if (regex !== undefined) return regex;
  regex = RE2JS.compile(pattern);
  if (regex.programSize() > MAX_REGEX_PROGRAM) {
    throw new Error(`the pattern compiles to more than ${MAX_REGEX_PROGRAM} instructions`);
  }
  compiled.set(pattern, new WeakRef(regex));
  collected.register(regex, pattern);
  return regex;
}

export function matches(text: string, pattern: string): boolean {
  let regex: RE2JS;
  try {
    regex = compileRegex(pattern);
  } catch {
    throw new Failure('a pattern is not valid RE2, or is too large');
  }
  const steps = text.length * regex.programSize();
  if (steps > FREE_REGEX_STEPS) charge(steps / STEPS_PER_UNIT);
  return regex.test(text);
}

/**
 * Charges for compiling a pattern that comes from a record, even a cached one, so that the verdict
 * does not depend on the cache. A repeat such as {1000} makes compiling far more costly.
 */
export function chargePattern(pattern: string): string {
  charge(pattern.length * (pattern.includes('{') ? 2000 : 50));
  return pattern;
}
