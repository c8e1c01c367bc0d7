/** The CEL functions that generated code can call, by signature. */
import { DOUBLE_FUNCTIONS } from '../cel/functions/numbers.ts';
import { FORMAT_TESTS } from '../cel/functions/strings.ts';
import { compileRegex, FREE_REGEX_STEPS } from '../cel/regex.ts';

const REMEMBERED_MATCHES = 256;
const REMEMBERED_LENGTH = 64;

/**
 * A CEL function for generated code, which passes ints as safe JavaScript integers. It returns
 * undefined if the reference evaluator must run the check instead.
 */
export type Implementation = (...args: never[]) => unknown;

function codePoints(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; count++) {
    index += text.codePointAt(index)! > 0xffff ? 2 : 1;
  }
  return count;
}

export const FUNCTIONS = new Map<string, Implementation>([
  ['size(string)', codePoints],
  ['contains(string,string)', (text: string, part: string) => text.includes(part)],
  ['startsWith(string,string)', (text: string, part: string) => text.startsWith(part)],
  ['endsWith(string,string)', (text: string, part: string) => text.endsWith(part)],
  ['double(int)', Number],
  ['double(double)', Number],
  [
    'int(double)',
    (value: number) => (Math.abs(value) < 2 ** 53 ? Math.trunc(value) + 0 : undefined),
  ],
  ['math.abs(int)', Math.abs],
  ['math.abs(double)', Math.abs],
  ...FORMAT_TESTS.map(({ method, test }) => [`${method}(string)`, test] as const),
  ...Object.entries(DOUBLE_FUNCTIONS).map(([name, run]) => [`math.${name}(double)`, run] as const),
]);

/**
 * Makes the function that tests text against a pattern. It caches results, because values tend to
 * repeat. Text long enough to be charged for is left to the reference evaluator.
 */
export function matcher(pattern: string): Implementation {
  const regex = compileRegex(pattern);
  const longest = FREE_REGEX_STEPS / regex.programSize();
  // This runs for every record, where the bookkeeping of an LRU cache would add to each hit.
  const results = new Map<string, boolean>();
  return (text: string) => {
    let result = results.get(text);
    if (result !== undefined || text.length > longest) return result;
    result = regex.test(text);
    if (results.size >= REMEMBERED_MATCHES) results.clear();
    if (text.length <= REMEMBERED_LENGTH) results.set(text, result);
    return result;
  };
}
