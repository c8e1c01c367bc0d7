/** The functions that the compiler covers, by signature. */
import { DOUBLE_FUNCTIONS } from '../cel/functions/numbers.ts';
import { compileRegex, FREE_REGEX_STEPS } from '../cel/regex.ts';

const REMEMBERED_MATCHES = 256;
const REMEMBERED_LENGTH = 64;

/** Gives undefined where the general evaluator must decide. Ints are safe integers here. */
export type Implementation = (...args: never[]) => unknown;

function codePoints(text: string): number {
  let count = 0;
  for (let index = 0; index < text.length; index += text.codePointAt(index)! > 0xffff ? 2 : 1)
    count++;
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
  ...Object.entries(DOUBLE_FUNCTIONS).map(([name, run]) => [`math.${name}(double)`, run] as const),
]);

/** Fields that are matched against a pattern tend to repeat, and RE2 costs a microsecond a call. */
export function matcher(pattern: string): Implementation {
  const regex = compileRegex(pattern);
  const longest = FREE_REGEX_STEPS / regex.programSize();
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
