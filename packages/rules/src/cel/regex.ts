/** `matches()` on RE2, which takes linear time. JavaScript's own RegExp backtracks. */
import { RE2JS } from 're2js';
import { charge } from './budget.ts';
import { Failure } from './failure.ts';

export const MAX_REGEX_PROGRAM = 10_000;

/** A match of up to this many steps (characters times instructions) is free. */
export const FREE_REGEX_STEPS = 10_000;
const STEPS_PER_UNIT = 20;
const CACHED_PATTERNS = 1000;

const compiled = new Map<string, RE2JS>();

/** Throws an error that quotes the pattern. */
export function compileRegex(pattern: string): RE2JS {
  let regex = compiled.get(pattern);
  if (regex !== undefined) return regex;
  regex = RE2JS.compile(pattern);
  if (regex.programSize() > MAX_REGEX_PROGRAM) {
    throw new Error(`the pattern compiles to more than ${MAX_REGEX_PROGRAM} instructions`);
  }
  if (compiled.size >= CACHED_PATTERNS) compiled.delete(compiled.keys().next().value!);
  compiled.set(pattern, regex);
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

/** A pattern from a record pays for compiling, cached or not. Repeats such as {1000} multiply it. */
export function chargePattern(pattern: string): string {
  charge(pattern.length * (pattern.includes('{') ? 2000 : 50));
  return pattern;
}
