/** Writes letters as JSON Lines that a person can edit, and that `replay --from` reads back. */
import { EditError, jsonText } from '@kafka-gatekeeper/serde';
import type { Candidate } from '../replay/candidate.ts';
import { openLetterValue, type LoadedRules } from '../replay/rules.ts';
import { isText, keyAndHeaders } from './byte-fields.ts';
import { visitLetters, type LetterFacts, type Remarks, type VisitOptions } from './visit.ts';

async function exportLine(
  { id, topic, partition, offset, timestamp, owner, violations, fate }: LetterFacts,
  letter: Candidate,
  loaded: LoadedRules,
): Promise<string> {
  const place = { id, topic, partition, offset, timestamp };
  const head = { ...place, owner, fate, violations, ...keyAndHeaders(letter) };
  const { value } = letter;
  if (value === null) return JSON.stringify({ ...head, value });
  const opened = await openLetterValue(letter, loaded);
  if (!(opened instanceof EditError))
    return `${JSON.stringify(head).slice(0, -1)},"value":${jsonText(opened.json)}}`;
  const bytes = isText(value)
    ? { valueText: value.toString() }
    : { valueBase64: value.toString('base64') };
  return JSON.stringify({ ...head, note: opened.message, ...bytes });
}

/** Without a filter on the fate, only the letters that are waiting are written. */
export function exportLetters(
  loaded: LoadedRules,
  options: VisitOptions,
  write: (line: string) => Promise<void>,
): Promise<Remarks> {
  const filter = { ...options.filter, fate: options.filter?.fate ?? ['waiting' as const] };
  return visitLetters(loaded.rules, { ...options, filter, dryRun: true }, async (facts, letter) =>
    write(await exportLine(facts, letter, loaded)),
  );
}
