import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../src/child.ts';
import { Gauge, PROBED } from './gauge.ts';
import { ALLOWANCES, trendsOf } from './verdict.ts';

const FLAT = { heap: 20, buffers: 5, resident: 120, sockets: 27, files: 22, timers: 8 };

const grown = (readings) =>
  trendsOf(readings)
    .filter(({ grew }) => grew)
    .map(({ measure }) => measure);

/**
 * 72 readings that are flat except for one measure, which is `above(index)` times its allowance
 * higher.
 */
const series = (measure, above) =>
  Array.from({ length: 72 }, (_, index) => ({
    ...FLAT,
    [measure]: FLAT[measure] + above(index) * ALLOWANCES[measure],
  }));

test.each(Object.keys(ALLOWANCES))(
  'a slow rise in %s fails, but warm-up and spikes pass',
  (measure) => {
    expect(grown(series(measure, (index) => index / 30))).toEqual([measure]);
    expect(grown(series(measure, (index) => Math.min(index, 24)))).toEqual([]);
    expect(grown(series(measure, (index) => (index % 5 === 1 ? 50 : 0)))).toEqual([]);
  },
);

test('too few readings, or ones that are not numbers, never pass', () => {
  expect(() => trendsOf(Array(17).fill(FLAT))).toThrow('needs 18 readings');
  expect(grown(series('heap', () => Number.NaN))).toEqual(['heap']);
});

/**
 * A program that allocates memory, a timer, a file and a socket for each line of input, and
 * releases them unless it is told to leak.
 */
const PROGRAM = `
const kept = [];
readline.createInterface(process.stdin).on('line', async (turn) => {
  const memory = [Array(100_000).fill(0.5), Buffer.alloc(4 << 20, 1)];
  const timer = setInterval(() => {}, 1e6).unref();
  const file = fs.openSync(process.execPath);
  const server = net.createServer().listen(0, '127.0.0.1');
  await events.once(server, 'listening');
  if (process.env.LEAK) kept.push(memory);
  else {
    clearInterval(timer);
    fs.closeSync(file);
    await events.once(server.close(), 'close');
  }
  console.log('done', turn);
});`;

test.runIf(process.platform === 'linux').for([
  ['fails a process with a planted leak of each kind', 'yes', Object.keys(ALLOWANCES)],
  ['passes the same process without the leaks', '', []],
])('the probe %s', async ([, LEAK, expected]) => {
  const child = new Child(process.execPath, ['-e', PROGRAM], {
    env: { NODE_OPTIONS: PROBED, LEAK },
  });
  onTestFinished(() => child.kill().then(() => {}));
  const gauge = new Gauge(child);
  for (let turn = 0; turn < 18; turn++) {
    child.process.stdin.write(`${turn}\n`);
    await child.waitForLine(RegExp(`^done ${turn}$`));
    await gauge.read();
  }
  expect(grown(gauge.readings)).toEqual(expected);
});
