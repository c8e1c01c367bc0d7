import { expect, test } from 'vitest';
import { acknowledgementsOf } from '../src/view/index.ts';
import { PLACE } from './log.ts';
import { Script } from './script.ts';

function skipped() {
  const script = new Script({ groups: ['warehouse'] }).produce(30);
  script.consumer().lookUp().read(0, 10).commit(10).close();
  script.rounds().reset(30);
  const [finding] = script.rounds().everRaised();
  const acknowledge = (by: string, note: string) =>
    script.send('console', { kind: 'acknowledgement', ...PLACE, finding: finding!.id, by, note });
  const notes = () => acknowledgementsOf(script.everRaised()[0]!).map((it) => [it.by, it.note]);
  return { script, acknowledge, notes };
}

test("a finding keeps everyone's note, once, and still has them when it resolves", () => {
  const { script, acknowledge, notes } = skipped();
  acknowledge('ann', 'reloading');
  acknowledge('bob', 'told finance');
  acknowledge('bob', 'told finance');
  acknowledge('ann', 'reloaded');
  script.reset(10);
  script.consumer().lookUp().read(10, 30).commit(30);
  expect(script.rounds().everRaised()).toMatchObject([
    { state: 'resolved', acknowledgement: { by: 'ann', note: 'reloading' } },
  ]);
  expect(notes()).toEqual([
    ['ann', 'reloading'],
    ['bob', 'told finance'],
    ['ann', 'reloaded'],
  ]);
});

test('a finding with 50 acknowledgements takes no more, and loses none', () => {
  const { acknowledge, notes } = skipped();
  const sent = Array.from({ length: 51 }, (_, index) => ['ann', `note ${index}`] as const);
  for (const [by, note] of sent) acknowledge(by, note);
  expect(notes()).toEqual(sent.slice(0, 50));
});
