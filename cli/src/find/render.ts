/** Prints records and their stories. Producers choose a record's bytes, so all of it is escaped. */
import {
  describeReach,
  STATE_MEANINGS,
  VERDICT_MEANINGS,
  violationMessage,
  whyUnmarked,
} from '@kafka-gatekeeper/jobs/find';
import type { FoundRecord, GroupVerdicts, RecordStory } from '@kafka-gatekeeper/jobs/find';
import type { SearchSummary, ShownBytes } from '@kafka-gatekeeper/jobs/find';

const STOPS = {
  matches: 'at --max-matches',
  records: 'at --limit',
  bytes: 'at --max-bytes',
  time: 'at --timeout',
  cancelled: 'by Ctrl-C',
};

/** Escapes what a terminal would act on. JSON stays valid, and keeps its meaning. */
function escaped(text: string): string {
  const escape = (code: string): string => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escape);
}

/** In valid JSON, a line break or a tab can only stand between tokens. */
function onOneLine(json: string): string {
  return json.replace(/[\n\r\t]\s*/g, ' ');
}

/** The JSON is copied as text, since parsing it would round its numbers. */
function partAsJson(name: string, part: ShownBytes | null): string {
  if (part === null) return `"${name}":null`;
  const { encoding, text, problem } = part;
  const json = encoding === 'json' ? onOneLine(text) : JSON.stringify(text);
  const why = problem === undefined ? '' : `,"${name}Problem":${JSON.stringify(problem)}`;
  return `"${name}":${json},"${name}Encoding":"${encoding}"${why}`;
}

export function jsonLine({ key, headers, value, ...facts }: FoundRecord): string {
  const listed = headers.map(
    (it) => `{"key":${JSON.stringify(it.key)},${partAsJson('value', it.value)}}`,
  );
  const contents = `${partAsJson('key', key)},"headers":[${listed.join(',')}],${partAsJson('value', value)}`;
  return escaped(`${JSON.stringify(facts).slice(0, -1)},${contents}}`);
}

function describePart(part: ShownBytes | null): string {
  if (part === null) return '(null)';
  const { encoding, text, problem } = part;
  const shown = { json: onOneLine(text), text, base64: `(base64) ${text}` }[encoding];
  return problem === undefined ? shown : `${shown}  (${problem})`;
}

function placeOf({
  line,
  partition,
  offset,
}: Pick<FoundRecord, 'line' | 'partition' | 'offset'>): string {
  if (line !== undefined) return `line ${line}`;
  return `partition ${partition}, ${offset === null ? 'no offset' : `offset ${offset}`}`;
}

/** A producer can give a record a timestamp that no Date can hold. */
function timeOf(ms: number): string {
  return ms < 0 ? 'no timestamp' : (new Date(ms).toJSON() ?? `timestamp ${ms}`);
}

function recordLines(record: FoundRecord): string[] {
  const { line, timestamp, state = 'stored', key, headers, value } = record;
  const time = line === undefined ? `  ${timeOf(timestamp)}` : '';
  return [
    `${placeOf(record)}${time}${state === 'stored' ? '' : `  ${state}`}`,
    ...(key ? [`  key     ${describePart(key)}`] : []),
    ...headers.map((header) => `  header  ${header.key}: ${describePart(header.value)}`),
    `  value   ${describePart(value)}`,
  ];
}

export function describeRecord(record: FoundRecord): string {
  return recordLines(record).map(escaped).join('\n');
}

function violationLines({ violations, omitted }: NonNullable<RecordStory['marks']>): string[] {
  const lines = violations.map(
    (each) => `  ${each.rule}, ${each.check}: ${violationMessage(each)}`,
  );
  return omitted ? [...lines, `  and ${omitted} more`] : lines;
}

function verdictLines({ groups, reasons }: GroupVerdicts): string[] {
  const reasonOf = new Map(Object.entries(reasons));
  return Object.entries(groups).map(([group, verdict]) => {
    const reason = reasonOf.has(group) ? ` (${reasonOf.get(group)})` : '';
    return `  ${group}: ${verdict}${reason}: ${VERDICT_MEANINGS[verdict]}`;
  });
}

function* storyLines(story: RecordStory): Generator<string> {
  const { state, letter, original, marks, today, fate, copy } = story;
  if (state) yield STATE_MEANINGS[state];
  if (letter) yield `It was found only as a dead letter, in ${letter.topic}, ${placeOf(letter)}.`;
  if (original) {
    const place =
      original.partition === undefined ? 'an earlier record' : `the record of ${placeOf(original)}`;
    yield `It is the ${original.repaired ? 'repaired' : 'replayed'} copy of ${place}.`;
  }
  if (marks) {
    yield `The gateway found it bad${marks.owner ? `, with owner ${marks.owner}` : ''}.`;
    yield* violationLines(marks);
  }
  if (today) {
    if (today.unchecked) yield `Not all of today's rules could check it: ${today.unchecked}.`;
    else if (today.violations.length === 0) yield "It passes today's rules.";
    if (today.violations.length > 0) yield `It fails today's rules, with action ${today.action}.`;
    yield* violationLines(today);
  }
  const unmarked = whyUnmarked(story);
  if (unmarked) yield unmarked;
  if (Object.keys(story.groups).length > 0) yield 'Groups:';
  yield* verdictLines(story);
  if (fate) {
    const { kind, time, by, reason } = fate;
    const details = [time && ` at ${timeOf(time)}`, by && ` by ${by}`, reason && `: ${reason}`];
    yield `It was ${kind}${details.filter(Boolean).join('')}.`;
    if (kind !== 'discarded' && !copy) yield 'This search did not find its copy.';
  } else if (state === 'withheld' || state === 'refused') {
    yield 'No replay of it is known.';
  }
  if (copy) yield* [`Its copy is at ${placeOf(copy)}.`, ...verdictLines(copy)];
  for (const { sentence } of describeReach(story)) yield sentence;
}

export function describeStory(story: RecordStory): string {
  const told = [...storyLines(story)].map((line) => `  ${line}`);
  return [...recordLines(story), ...told].map(escaped).join('\n');
}

export function describeSummary(summary: SearchSummary, isContinued: boolean): string {
  const { scanned, matched, failed, failure, stoppedBy, cursor, exhaustive, notes } = summary;
  const lines = [`${matched} matched, of ${scanned} read.`];
  if (matched === 0 && exhaustive)
    lines.push(`No record matches${isContinued ? ' after the cursor' : ''}.`);
  if (matched === 0 && !exhaustive) lines.push('That does not show that there is no such record.');
  if (failed > 0)
    lines.push(`The expression failed on ${failed}, which count as no match: ${failure}.`);
  lines.push(...notes);
  if (stoppedBy !== 'end')
    lines.push(`The search was stopped ${STOPS[stoppedBy]}, before the end.`);
  if (cursor) lines.push(`To go on, run it again with --cursor ${cursor}`);
  return lines.map(escaped).join('\n');
}
