/** Runs a trial on a source's records, and prints what it finds. */
import { once } from 'node:events';
import { hasMonitors } from '@kafka-gatekeeper/crds';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { FileSource, OpenedTopic, Source, SourceRecord } from '../source/index.ts';
import { formatCount, plural, printable } from '../text.ts';
import { Trial, type Tried } from '../trial/index.ts';
import { fileAdder, type CheckedRules } from './file-trial.ts';
import {
  exemptAsJson,
  exemptAsText,
  leftOutAsJson,
  leftOutAsText,
  skippedAsJson,
  skippedAsText,
  totalsAsText,
  violationAsText,
  violationsAsJson,
} from './report.ts';
import { breakdownAsText, comparisonAsJson, comparisonAsText } from './trial-text.ts';

const OWNERS_OF_A_TOPIC = 20;
const NOT_WHOLE = 'These figures are incomplete, because some records could not be read.\n';
const MONITORS_NOT_RUN = 'note: check does not run monitors. The auditor runs them on the topic';

export interface Reporting {
  readonly output: 'text' | 'json';
  readonly showProgress: (source: Source, detail: () => string) => Disposable & { clear(): void };
}

interface Reading {
  readonly source: Source;
  readonly isTopic: boolean;
  readonly whenEmpty?: string;
  readonly hasRegistry: boolean;
}

async function print(text: string): Promise<void> {
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

function recordAsText(tried: Tried): string {
  return tried
    .explain()
    .map((violation) => violationAsText(tried.place, violation))
    .join('');
}

function summaryAsText(trial: Trial, isTopic: boolean): string {
  const { counts, leftOut } = trial;
  const { failing, comparison } = trial.report();
  return [
    isTopic ? breakdownAsText('Invalid records', failing) : '',
    leftOutAsText(leftOut) + skippedAsText(counts) + exemptAsText(counts),
    totalsAsText(counts, isTopic ? OWNERS_OF_A_TOPIC : Infinity),
    comparison ? comparisonAsText(comparison) : '',
  ].join('');
}

function summaryAsJson(trial: Trial): string {
  const { counts, leftOut } = trial;
  const { comparison } = trial.report();
  const changes = comparison ? comparisonAsJson(comparison) : '';
  return leftOutAsJson(leftOut) + skippedAsJson(counts) + exemptAsJson(counts) + changes;
}

/** Returns true if every record was read, and is valid. */
export async function checkRecords(
  checked: CheckedRules,
  { source, isTopic, whenEmpty, hasRegistry }: Reading,
  { output, showProgress }: Reporting,
): Promise<boolean> {
  const trial = new Trial(checked);
  const add = isTopic
    ? (record: SourceRecord): Promise<Tried> => trial.add(record)
    : await fileAdder(trial, checked, source as FileSource, hasRegistry);
  using bar = showProgress(source, () => {
    return `${plural(trial.records, 'record')} checked, ${formatCount(trial.invalid)} invalid`;
  });

  async function checkSome(records: readonly SourceRecord[]): Promise<void> {
    let text = '';
    try {
      for (const record of records) {
        const tried = await add(record);
        if (tried.outcome === 'Pass') continue;
        if (output === 'json') text += violationsAsJson(tried);
        // A topic may have millions of bad records, so its report has only examples.
        else if (!isTopic) text += recordAsText(tried);
      }
    } catch (error) {
      throw new Error(printable(messageOf(error)), { cause: error });
    } finally {
      // The violations before a record that cannot be checked are still shown.
      if (text !== '') {
        bar.clear();
        await print(text);
      }
    }
  }

  for await (const records of source.read()) await checkSome(records);
  bar[Symbol.dispose]();
  const isWhole = !isTopic || (source as OpenedTopic).isWhole();
  if (trial.records === 0 && !isWhole) throw new Error(`no record of ${source.name} could be read`);
  // A failed data export often leaves an empty file, which must not pass as valid.
  if (trial.records === 0) throw new Error(whenEmpty ?? `${source.name} holds no record`);

  for (const note of trial.report().notes) console.error(`note: ${note}`);
  if (output === 'json') {
    // Scripts take each line of standard output for a bad record.
    process.stderr.write(summaryAsJson(trial));
  } else {
    if (checked.rules.forTopic(checked.topic)!.rules.some(hasMonitors))
      console.error(MONITORS_NOT_RUN);
    await print(summaryAsText(trial, isTopic) + (isWhole ? '' : NOT_WHOLE));
  }
  return isWhole && trial.invalid === 0;
}
