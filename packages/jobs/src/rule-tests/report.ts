/** Writes the results of rule tests for people, for scripts and for CI servers. */
import XmlBuilder from 'fast-xml-builder';
import { printable } from '../text.ts';
import type { Difference } from './compare.ts';
import type { TestResult, TestRun } from './run-tests.ts';

const LABELS = { passed: 'ok   ', failed: 'FAIL ', error: 'ERROR' };

function count(tests: readonly TestResult[], wanted: TestResult['status']): number {
  return tests.filter(({ status }) => status === wanted).length;
}

function pairs(violation: object): string {
  return Object.entries(violation)
    .map(([key, value]) => `${key}: ${value}`)
    .join(', ');
}

function describeDifference({ line, missing, unexpected, owner }: Difference): string[] {
  const lines = [
    ...missing.map((each) => `- expected, but not found: {${pairs(each)}}`),
    ...unexpected.map(
      ({ message, ...each }) => `+ found, but not expected: {${pairs(each)}} ${message}`,
    ),
  ];
  if (owner)
    lines.push(`- expected the owner ${owner.expected}`, `+ found the owner ${owner.found}`);
  if (lines.some((text) => text !== text.normalize('NFC')))
    lines.push(
      'An accent above is a separate character (Unicode NFD), so texts that look the same differ',
    );
  return line === undefined ? lines : lines.map((text) => `line ${line}: ${text}`);
}

function details({ error, differences, failedRecords }: TestResult): string[] {
  const lines = error?.split('\n') ?? differences.flatMap(describeDifference);
  const more = failedRecords - differences.length;
  return more > 0 ? [...lines, `and ${more} more that failed`] : lines;
}

export function runAsText({ tests, neverFailed }: TestRun): string {
  const lines = tests.flatMap((test) => [
    `${LABELS[test.status]} ${test.file}:${test.line}: ${test.name}`,
    ...details(test).map((line) => `      ${line}`),
  ]);
  if (neverFailed.length > 0) lines.push('', 'No test makes these checks fail:');
  for (const [rule, checks] of Map.groupBy(neverFailed, (each) => each.rule))
    lines.push(`  ${rule}: ${checks.map(({ check }) => check).join(', ')}`);
  const errors = count(tests, 'error');
  const notRun = errors > 0 ? `, ${errors} could not be run` : '';
  lines.push('', `${count(tests, 'passed')} passed, ${count(tests, 'failed')} failed${notRun}.`);
  return `${lines.map(printable).join('\n')}\n`;
}

export function runAsJson(run: TestRun): string {
  const { tests } = run;
  const totals = {
    passed: count(tests, 'passed'),
    failed: count(tests, 'failed'),
    errors: count(tests, 'error'),
  };
  return `${JSON.stringify({ ...totals, ...run })}\n`;
}

/** XML 1.0 cannot hold these characters, even as references. */
function xmlText(text: string): string {
  return printable(text.toWellFormed()).replace(/[\uFFFE\uFFFF]/g, '\uFFFD');
}

function junitCounts(tests: readonly TestResult[]): object {
  return {
    '@_tests': tests.length,
    '@_failures': count(tests, 'failed'),
    '@_errors': count(tests, 'error'),
  };
}

function junitCase(test: TestResult): object {
  const file = xmlText(test.file);
  const place = {
    '@_name': xmlText(test.name),
    '@_classname': file,
    '@_file': file,
    '@_line': test.line,
  };
  if (test.status === 'passed') return place;
  const lines = details(test).map(xmlText);
  const element = test.status === 'failed' ? 'failure' : 'error';
  return { ...place, [element]: { '@_message': lines[0], '#text': lines.join('\n') } };
}

export function runAsJunit({ tests }: TestRun): string {
  const testsuite = [...Map.groupBy(tests, ({ file }) => file)].map(([file, own]) => ({
    '@_name': xmlText(file),
    ...junitCounts(own),
    testcase: own.map(junitCase),
  }));
  const builder = new XmlBuilder({
    ignoreAttributes: false,
    suppressBooleanAttributes: false,
    suppressEmptyNode: true,
    format: true,
  });
  return builder.build({
    '?xml': { '@_version': '1.0', '@_encoding': 'UTF-8' },
    testsuites: { ...junitCounts(tests), testsuite },
  });
}
