/** Names a place in a schema or in a record. It goes into headers and logs, so it is kept short. */

/** A field's name, a list's index, or null for any item of a list or value of a map. */
export type Step = string | number | null;

const MAX_NAME_LENGTH = 80;
const STEPS_AT_EACH_END = 4;

/** A registry may take any text as a name, so an unusual one is quoted. */
export function nameText(name: string): string {
  if (name.length > MAX_NAME_LENGTH) return JSON.stringify(`${name.slice(0, MAX_NAME_LENGTH)}…`);
  return /^[\w.]+$/.test(name) ? name : JSON.stringify(name);
}

function stepText(step: Step): string {
  return typeof step === 'string' ? `.${nameText(step)}` : `[${step ?? '*'}]`;
}

export function pathText(path: readonly Step[]): string {
  if (path.length <= 2 * STEPS_AT_EACH_END) return path.map(stepText).join('').replace(/^\./, '');
  return `${pathText(path.slice(0, STEPS_AT_EACH_END))}…${pathText(path.slice(-STEPS_AT_EACH_END))}`;
}
