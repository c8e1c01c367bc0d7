/** Tells JSON Lines, where a broken line is one bad record, from JSON that is laid out otherwise. */
import type { GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { ByteStream } from './file-bytes.ts';
import { readLines, type Line } from './json-lines.ts';
import { JsonSplitter } from './json-splitter.ts';

const TELLING_BYTES = 1 << 20;
const TELLING_LINES = 5;
const USES_SELF_AS_LIST = /\bself(\[\d|\.(all|exists\w*|filter|map|size)\()|\(self\)/;

/** Whether the text is a whole object or array. */
export function isWholeJson(text: string): boolean {
  if (!/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Whether the rule takes a whole record to be an array. */
function expectsArray({ spec }: GatekeeperRule): boolean {
  const name = spec.root ?? spec.fields[0]?.name;
  if (name !== undefined) return name.startsWith('[');
  return spec.checks.some(({ rule }) => USES_SELF_AS_LIST.test(rule));
}

function firstLines(head: Buffer): string[] {
  const lines = head.toString().matchAll(/\S[^\n]*/g);
  return [...lines.take(TELLING_LINES + 1)].map(([line]) => line.trimEnd());
}

function isEnough(head: Buffer): boolean {
  const lines = firstLines(head);
  if (head.length >= TELLING_BYTES || lines.length > TELLING_LINES) return true;
  const [first = ''] = lines;
  return head.includes('\n') && first.startsWith('{') && isWholeJson(first);
}

/** Whether the value that starts on the first line goes on in the next. */
function spansLines(lines: readonly string[]): boolean {
  const [first = '', second = ''] = lines;
  if (/^(```|\/[/*]|#)/.test(first)) return spansLines(lines.slice(1));
  if (!/^[[{]/.test(first) || isWholeJson(first.replace(/,$/, ''))) return false;
  const goesOn = (line = ''): boolean => /^[,\]}]/.test(line);
  // Inside a larger value, a whole one is followed by a comma or by a closing bracket.
  const standsAlone = (line: string, index: number): boolean =>
    isWholeJson(line) && !goesOn(lines[index + 1]);
  if (lines.slice(0, TELLING_LINES - 1).some(standsAlone)) return false;
  return /[[{,:]$/.test(first) || goesOn(second);
}

function holdsSeveral(line: string, opensArrays: boolean): boolean {
  if (opensArrays && /^\[\s*[{\]]/.test(line)) return true;
  try {
    const splitter = new JsonSplitter(false);
    splitter.write(Buffer.from(line));
    return splitter.found.length > 1;
  } catch {
    return false;
  }
}

async function* readValues(bytes: ByteStream, opensArrays: boolean): AsyncGenerator<Line[]> {
  const splitter = new JsonSplitter(opensArrays);
  for await (const chunk of bytes) {
    try {
      splitter.write(chunk);
    } finally {
      // The records before a fault are still checked.
      yield splitter.found.splice(0);
    }
  }
  splitter.end();
}

export async function* readJson(
  bytes: ByteStream,
  rules: readonly GatekeeperRule[],
): AsyncGenerator<Line[]> {
  const lines = firstLines(await bytes.peekUntil(isEnough));
  const opensArrays = !rules.some(expectsArray);
  const oldMacLines = lines.length === 1 && lines[0]!.includes('\r');
  const isOneLine = lines.length === 1 && holdsSeveral(lines[0]!, opensArrays);
  if (isOneLine && !oldMacLines) {
    // Line 1 would not tell the records apart, so they are numbered.
    let number = 0;
    for await (const found of readValues(bytes, opensArrays))
      yield found.map(({ value }) => ({ number: ++number, value }));
  } else if (isOneLine || (lines.length > 1 && spansLines(lines))) {
    yield* readValues(bytes, opensArrays);
  } else {
    yield* readLines(bytes);
  }
}
