import { beforeAll, describe, expect, test } from 'vitest';
import { countSkips, MOST_UNVERIFIABLE_PERCENT, unverifiablePercent } from '../chaos/audit.ts';
import { check } from '../chaos/checker.ts';
import { isMiscounted } from '../chaos/counts.ts';
import { FAULTS } from '../chaos/faults.ts';
import { type ChaosResult, runChaos } from '../chaos/run.ts';
import { checkAudit, describeBreach, type ShownRange } from '../src/index.ts';

let result: ChaosResult;

beforeAll(async () => {
  result = await runChaos({ seed: '1', faults: Object.keys(FAULTS).length, records: 10_000 });
}, 600_000);

test('through one fault of each kind, no record is lost, repeated, reordered or let past its rule', () => {
  expect(result.histories.flatMap(check)).toEqual([]);
  expect(result.acknowledged).toBeGreaterThan(10_000);
});

test('the audit is right about every offset, and names the injected skips', () => {
  const { truths, audit } = result;
  expect(truths.flatMap((truth) => checkAudit(truth, audit)).map(describeBreach)).toEqual([]);
  // The reset under gentle faults at least. Of a seek, the oracle demands what was never sent.
  expect(countSkips(truths, audit).named).toBeGreaterThanOrEqual(1);
});

describe('the oracle fails an audit that', () => {
  /** Changes every range and finding, and drops the findings that are none any more. */
  function mutant(change: (range: ShownRange) => Partial<ShownRange>) {
    const audit = structuredClone(result.audit);
    const ranges = audit.partitions.flatMap(({ groups }) => groups.flatMap((it) => it.ranges));
    for (const range of [...ranges, ...audit.findings]) Object.assign(range, change(range));
    audit.findings = audit.findings.filter(({ verdict }) => verdict === 'skipped');
    const breaches = result.truths.flatMap((truth) => checkAudit(truth, audit));
    return { audit, rules: new Set(breaches.map(({ rule }) => rule)) };
  }
  const COMPLETE = { verdict: 'complete', reason: undefined };

  test('calls everything complete', () => {
    expect(mutant(() => COMPLETE).rules).toContain('false proof');
  });

  test('calls everything unverifiable', () => {
    const { audit, rules } = mutant(() => ({ verdict: 'unverifiable', reason: 'blind-window' }));
    expect(rules).toEqual(new Set(['needless doubt', 'not named']));
    expect(unverifiablePercent(result.truths, audit)).toBeGreaterThan(MOST_UNVERIFIABLE_PERCENT);
  });

  test.for([1, -1])('is off by %i', (by) => {
    const { rules } = mutant(({ begin, end }) => ({ begin: begin && begin + by, end: end + by }));
    expect(rules).toContain('false finding');
  });

  test('ignores resets', () => {
    const { rules } = mutant(({ reason }) => (reason === 'reset' ? COMPLETE : {}));
    expect(rules).toContain('false proof');
  });
});

test('violation counts are exact under the gentle faults, and in bounds under the rough', () => {
  const [gentle] = result.stretches;
  expect(gentle!.counted).toBe(gentle!.sent);
  expect(gentle!.sent).toBeGreaterThan(0);
  expect(result.stretches.filter(isMiscounted)).toEqual([]);
  expect(isMiscounted({ ...gentle!, counted: gentle!.counted + 1 })).toBe(true);
  expect(isMiscounted({ ...gentle!, counted: gentle!.counted - 1 })).toBe(true);
});

test('no client dials a broker', () => {
  expect(result.directDials).toBe(0);
});

describe('planted in that history, the checker finds', () => {
  function kindsAfter(action, tamper) {
    const history = structuredClone(result.histories.find((each) => each.action === action)!);
    // Two good records of one writer, both acknowledged.
    const acknowledged = history.writes.filter(({ fate }) => fate === 'acknowledged');
    const [first, second] = acknowledged
      .slice(0, 2)
      .map((write) => history.log.findIndex(({ offset }) => offset === write.offset));
    tamper(history, first, second);
    return check(history).map(({ kind }) => kind);
  }

  test('a loss', () => {
    expect(kindsAfter('Observe', ({ log }, at) => log.splice(at, 1))).toContain('lost');
  });

  test('a duplicate', () => {
    const repeat = ({ log }, at) => log.push({ ...log[at], offset: log.at(-1).offset + 1 });
    expect(kindsAfter('Observe', repeat)).toContain('duplicated');
  });

  test('a reordering', () => {
    const swap = ({ log }, a, b) => ([log[a], log[b]] = [log[b], log[a]]);
    expect(kindsAfter('Observe', swap)).toContain('reordered');
  });

  test('a visible record of an aborted transaction', () => {
    const abort = ({ writes }) =>
      (writes.find(({ fate }) => fate === 'acknowledged').fate = 'aborted');
    expect(kindsAfter('Observe', abort)).toEqual(['phantom']);
  });

  test.for(['Mark', 'Quarantine', 'Reject'])('a bad record that got past %s', (action) => {
    expect(kindsAfter(action, ({ log }, at) => (log[at].bad = true))).toContain('unenforced');
  });

  test('a quarantined record that a consumer was handed', () => {
    const leak = ({ log, reads }) => reads.push(log.find(({ bad }) => bad));
    expect(kindsAfter('Quarantine', leak)).toEqual(['misread']);
  });

  test('a record that a consumer was not handed', () => {
    const hide = (history, at) => {
      history.reads = history.reads.filter(({ offset }) => offset !== history.log[at].offset);
    };
    expect(kindsAfter('Observe', hide)).toEqual(['skipped']);
  });
});
