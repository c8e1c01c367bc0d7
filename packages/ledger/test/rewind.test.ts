/** The auditor rewinds a group straight at the broker, and reports that commit itself. */
import { expect, test } from 'vitest';
import { PLACE } from './log.ts';
import { Script } from './script.ts';

/** Each group has passed [10, 20) unread, and has stopped. */
const SKIPS: Record<string, (script: Script) => unknown> = {
  'a reset': (script) => script.reset(20),
  'a reset, and read on': (script) => {
    script.reset(20);
    script.consumer().lookUp().read(20, 30).commit(30).close();
  },
  'a seek': (script) => script.consumer().lookUp().read(20, 30).commit(30).close(),
};

function rewind(script: Script, offset: number) {
  script.committed.set('warehouse', offset);
  // The log reader may see the new offset before the report is written.
  script.look();
  const commit = { client: 'kafka-gatekeeper-rewind', group: 'warehouse', offsets: [offset] };
  script.send(`auditor-${script.ledger.next}`, {
    kind: 'position',
    event: 'reset',
    ...PLACE,
    ...commit,
  });
}

function rewound(skip: string, rounds: number) {
  const script = new Script({ groups: ['warehouse'] }).produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  SKIPS[skip]!(script.rounds());
  expect(script.rounds().everRaised()).toMatchObject([{ begin: 10, end: 20, state: 'open' }]);
  rewind(script, 10);
  return script.rounds(rounds);
}

const CASES = Object.keys(SKIPS).flatMap((skip) =>
  [0, 1, 8, 200].map((rounds) => ({ skip, rounds })),
);

test.for(CASES)(
  'after $skip, a group that resumes $rounds rounds after its rewind is complete',
  ({ skip, rounds }) => {
    const script = rewound(skip, rounds).produce(40);
    script.consumer().lookUp().read(10, 40).commit(15).commit(40);
    expect(script.rounds().verdicts()).toBe('0-40 complete');
    expect(script.everRaised()).toMatchObject([{ state: 'resolved' }]);
  },
);

test.for(CASES)(
  'after $skip, a group that commits its old offset once, $rounds rounds later, is complete',
  ({ skip, rounds }) => {
    const script = rewound(skip, rounds);
    script.consumer().lookUp().read(10, 30).commit(30).close();
    expect(script.rounds().verdicts()).toBe('0-30 complete');
    expect(script.everRaised()).toMatchObject([{ state: 'resolved' }]);
  },
);

test.for(Object.keys(SKIPS))('after %s, the rewind alone resolves nothing', (skip) => {
  const script = rewound(skip, 200);
  expect(script.verdicts()).toMatch(/^0-10 complete, 10-20 skipped \w+(, 20-30 complete)?$/);
  expect(script.everRaised()).toMatchObject([{ begin: 10, end: 20, state: 'open' }]);
});

test.for(CASES)(
  'after $skip, a group that skips again $rounds rounds later keeps its finding',
  ({ skip, rounds }) => {
    const script = rewound(skip, rounds);
    script.consumer().lookUp().read(20, 30).commit(30).close();
    expect(script.rounds().verdicts()).toMatch(/^0-10 complete, 10-20 skipped/);
    expect(script.findings()).toHaveLength(1);
  },
);

test.for([0, 1, 8])(
  'a group that began at the end is complete %i rounds after its rewind',
  (rounds) => {
    const script = new Script({ groups: ['warehouse'] }).produce(50).rounds();
    const app = script.consumer().lookUp().askFor('end').read(50, 50);
    script.produce(60);
    app.read(50, 60).commit(60).close();
    expect(script.rounds().everRaised()).toMatchObject([{ begin: 0, end: 50, state: 'open' }]);
    rewind(script, 0);
    script.rounds(rounds).consumer().lookUp().read(0, 60).commit(60);
    expect(script.rounds().verdicts()).toBe('0-60 complete');
    expect(script.everRaised()).toMatchObject([{ state: 'resolved' }]);
  },
);

test('a group that skips again after each of five rewinds is complete once it reads', () => {
  const script = rewound('a seek', 1);
  for (let times = 0; times < 5; times++) {
    script.consumer().lookUp().read(20, 30).commit(30).close();
    expect(script.rounds().findings()).toHaveLength(1);
    rewind(script, 10);
  }
  script.rounds().consumer().lookUp().read(10, 30).commit(30);
  expect(script.rounds().verdicts()).toBe('0-30 complete');
  expect(script.findings()).toEqual([]);
});
