/** Learns a GatekeeperRule from a source's records. */
import { API_VERSION } from '@kafka-gatekeeper/crds';
import { parseRules, type Decoding, type Violation } from '@kafka-gatekeeper/rules';
import type { SchemaLookup } from '@kafka-gatekeeper/serde';
import { Notes } from '../import/notes.ts';
import { listed, nameFor, plainLine, requireLoading, ruleText } from '../import/rule-text.ts';
import type { Remark } from '../import/rule-text.ts';
import { describePlace, type Place, type Source, type SourceRecord } from '../source/source.ts';
import { formatCount, plural } from '../text.ts';
import { waitForSchemas } from '../wait-for-schemas.ts';
import { decodeRecords, isMap, type Cell } from './cells.ts';
import { addClaims } from './claims.ts';
import { findColumns, type Column } from './columns.ts';
import { withTextColumns } from './csv-text.ts';
import { ownerCandidates, type OwnerCandidate } from './owner.ts';
import { drawSample, MAX_READ_SECONDS, type Sample } from './sample.ts';

const SET_ASIDE_IN_RULE = 5;
const SET_ASIDE_IN_SUMMARY = 100;
const LEFT_OUT_IN_RULE = 20;
const RUNNERS_UP = 3;
const SMALL_SAMPLE = 100;

export interface SuggestOptions {
  readonly topic: string;
  readonly registry?: SchemaLookup;
  readonly signal?: AbortSignal;
}

/** A record of the sample that the suggested rule fails. */
export interface SetAside {
  readonly place: Place;
  /** It names fields, and never quotes the record. */
  readonly why: string;
}

export interface Suggestion {
  readonly yaml: string;
  readonly read: number;
  readonly sampled: number;
  readonly passed: number;
  readonly setAside: SetAside[];
  /** A few lines for a person who sends the YAML straight to a file. */
  readonly summary: string[];
}

function firstOf(lines: string[], most: number, total = lines.length): string[] {
  return total > most ? [...lines.slice(0, most), `and ${formatCount(total - most)} more`] : lines;
}

/** A rule expects either objects or arrays, so it follows the majority. */
function ofUsualKind(records: Cell[]): Cell[] {
  const maps = records.filter(({ value }) => isMap(value));
  return 2 * maps.length >= records.length ? maps : records.filter(({ value }) => !isMap(value));
}

function remarksOn(columns: Column[], [owner, ...others]: OwnerCandidate[]): Remark[] {
  const onFields = columns.map(({ remarks }, index) => ({
    at: ['spec', 'fields', index],
    text: remarks.join('; '),
  }));
  const remarks: Remark[] = [
    { at: ['spec', 'action'], text: 'only counts bad records, and lets them through' },
    ...onFields.filter(({ text }) => text !== ''),
  ];
  if (owner === undefined) return remarks;
  const runnersUp = others
    .slice(0, RUNNERS_UP)
    .map(({ key, distinct }) => `; or ${key} (${distinct})`);
  const text = `a guess, with ${plural(owner.distinct, 'value')}${runnersUp.join('')}`;
  return [...remarks, { at: ['spec', 'owner', 'key'], text }];
}

function adviceOn({ records, tombstones, isCutShort }: Sample, hasOwner: boolean): string[] {
  const advice: string[] = [];
  if (isCutShort) advice.push(`Reading stopped after ${MAX_READ_SECONDS} s, before the end.`);
  if (records.length < SMALL_SAMPLE) {
    advice.push('So few records prove little. With more, it learns sets of values and signs too.');
  }
  if (tombstones > 0) advice.push(`It allows tombstones, and saw ${formatCount(tombstones)}.`);
  if (!hasOwner) advice.push('No field looks like an owner. Name one in spec.owner.key.');
  return advice;
}

/** An expression calls its field `it`, so its message may not name the field. */
function describeViolation({ check, message }: Violation): string {
  return message.startsWith('it ') ? `${check}: ${message}` : message;
}

/** Runs the proxy's own engine, so that the count does not rest on what was learned. */
async function findFailing(
  yaml: string,
  topic: string,
  records: readonly SourceRecord[],
  decoding: Decoding,
): Promise<SetAside[]> {
  const validator = parseRules(yaml, 'rule', { decoding }).forTopic(topic)!;
  const failing: SetAside[] = [];
  for (const { place, view } of records) {
    await waitForSchemas(validator, view);
    const { violations, unchecked } = validator.validate(view);
    if (unchecked) throw new Error(`${describePlace(place)} cannot be checked: ${unchecked.cause}`);
    if (violations.length === 0) continue;
    failing.push({ place, why: plainLine(violations.map(describeViolation).join('; ')) });
  }
  return failing;
}

export async function suggestRule(source: Source, options: SuggestOptions): Promise<Suggestion> {
  const { topic, signal } = options;
  const registry = source.recordsAsJson ? undefined : options.registry;
  const sample = await drawSample(source, signal);
  const { read } = sample;
  const isCsv = 'format' in source && source.format === 'csv';
  const records = isCsv ? withTextColumns(sample.records) : sample.records;
  if (records.length === 0) {
    throw new Error(`${source.name} holds ${read === 0 ? 'no record' : 'only tombstones'}`);
  }
  const { cells, firstFault = 'they are nested too deeply' } = await decodeRecords(
    records,
    registry,
  );
  signal?.throwIfAborted();
  if (2 * cells.length < records.length) {
    throw new Error(`most records of ${source.name} cannot be read: ${plainLine(firstFault)}`);
  }

  const notes = new Notes();
  const usual = ofUsualKind(cells);
  const columns = findColumns(usual, notes);
  if (columns.length === 0) {
    const why = notes.leftOut.slice(0, 3).map((note) => `. ${plainLine(note)}`);
    throw new Error(`${source.name} has no field that a rule can name${why.join('')}`);
  }
  addClaims(columns);
  const owners = ownerCandidates(columns, usual.length);
  const rule = {
    apiVersion: API_VERSION,
    kind: 'GatekeeperRule',
    metadata: { name: nameFor(topic) },
    spec: {
      topics: [topic],
      action: 'Observe',
      owner: owners[0] && { key: owners[0].key },
      fields: columns.map(({ field }) => field),
    },
  };

  const bare = ruleText(rule, []);
  requireLoading(bare);
  const setAside = await findFailing(bare, topic, records, { registry });
  const sampled = records.length;
  const passed = sampled - setAside.length;
  const drawn = read > sampled ? `, out of ${formatCount(read)} read` : '';
  const heading = [
    `Suggested from ${plural(sampled, 'record')} of ${source.name}${drawn}. It passes ${formatCount(passed)} of them.`,
    ...adviceOn(sample, owners.length > 0),
  ];
  const failures = setAside.map(({ place, why }) => `${describePlace(place)}: ${why}`);
  const comments = [
    ...heading,
    ...listed(
      'Set aside as bad. If they are good, loosen the rule:',
      firstOf(failures, SET_ASIDE_IN_RULE),
    ),
    ...listed('Not checked:', firstOf(notes.leftOut, LEFT_OUT_IN_RULE, notes.leftOutCount)),
  ];
  const yaml = ruleText(rule, comments, remarksOn(columns, owners));
  const named = firstOf(failures, SET_ASIDE_IN_SUMMARY).map((line) => `set aside: ${line}`);
  return { yaml, read, sampled, passed, setAside, summary: [...named, ...heading].map(plainLine) };
}
