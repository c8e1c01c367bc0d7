/** Words a failed keyword. The words come from the schema, and never from the record. */

/** A keyword that a value breaks, and what it asks, as in "must be at least 0". */
export interface Broken {
  readonly keyword: string;
  readonly problem: string;
}

/** Stands for a key that the schema does not name, since such a key is part of the record. */
export const ANY_KEY = Symbol('any key');

/** An index, or a name from the schema. */
type Step = number | string | typeof ANY_KEY;

export type Fault = Broken | { readonly step: Step; readonly inside: Fault };

const MAX_STEPS_SHOWN = 16;
const MAX_TEXT_SHOWN = 64;
const PLAIN_NAME = /^[\p{L}\p{N}_$@-]+$/u;

export function shorten(text: string): string {
  return text.length > MAX_TEXT_SHOWN ? `${text.slice(0, MAX_TEXT_SHOWN).toWellFormed()}…` : text;
}

export function counted(count: number, one: string, several = `${one}s`): string {
  return `${count} ${count === 1 ? one : several}`;
}

function describeStep(step: Step): string {
  if (step === ANY_KEY) return '.*';
  if (typeof step === 'number') return `[${step}]`;
  const name = shorten(step);
  return PLAIN_NAME.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
}

/** Gives a clause such as "items[2].price must be a number (type)". */
export function describeFault(outermost: Fault): string {
  const steps: string[] = [];
  let fault = outermost;
  for (; 'step' in fault; fault = fault.inside) steps.push(describeStep(fault.step));
  if (steps.length > MAX_STEPS_SHOWN) steps.splice(1, steps.length - MAX_STEPS_SHOWN, '.…');
  const place = steps.join('').replace(/^\./, '') || 'it';
  return `${place} ${fault.problem} (${fault.keyword})`;
}
