import { describe, expect, test } from 'vitest';
import { GatewayUptime } from '../../src/monitors/outages/gateway-uptime.ts';
import { Interruptions } from '../../src/monitors/outages/spans.ts';
import { MarkQueue } from '../../src/monitors/reading/mark-queue.ts';

const S = 1000;

/** Takes heartbeats such as "a@15", in seconds, and "a@20!" for a proxy's last one. */
function heard(heartbeats: string, now: number, uptime = new GatewayUptime()) {
  for (const [, incarnation, time, final] of heartbeats.matchAll(/(\w)@(\d+)(!?)/g)) {
    uptime.add({
      incarnation: incarnation!,
      time: Number(time) * S,
      final: final === '!',
      topics: ['carried'],
    });
  }
  uptime.settle(now * S);
  return uptime;
}

const outages = (uptime, topic = 'carried', grewAfter = 0) =>
  uptime.spans(topic, grewAfter * S).map(({ from, to }) => [from / S, to / S]);

describe("the gateway's uptime", () => {
  test.each([
    ['no proxy has ever been heard', '', 100, Infinity, []],
    ['a proxy may still be running', 'a@0 a@15', 50, 15, []],
    ['the only proxy was killed', 'a@0 a@15', 61, 61, [[15, 61]]],
    ['the only proxy has stopped', 'a@0 a@5!', 6, 6, [[5, 6]]],
    ['a rolling update', 'a@0 b@4 a@5! b@19', 20, 19, []],
    ['one of two was killed', 'a@0 b@1 a@15 b@16 b@31 b@46 b@61', 62, 61, []],
    ['the only proxy was restarted', 'a@0 a@5! b@8 b@13', 14, 13, [[5, 8]]],
    ['a proxy lost Kafka for a while', 'a@0 a@15 a@200 a@215', 216, 215, [[15, 200]]],
    ['an idle proxy may yet cover the time before a new one', 'a@0 b@5 b@10', 11, 0, []],
  ])('%s', (_, heartbeats, now, knownUntil, expected) => {
    const uptime = heard(heartbeats, now);
    expect(uptime.knownUntil).toBe(knownUntil * S);
    expect(outages(uptime)).toEqual(expected);
  });

  test('the time before a new proxy is an outage only if the older one never speaks again', () => {
    expect(outages(heard('a@15', 16, heard('a@0 b@5 b@10', 11)))).toEqual([]);
    expect(outages(heard('b@25 b@40', 46, heard('a@0 b@5 b@10', 11)))).toEqual([[0, 5]]);
  });

  test('a topic that gets records without a proxy is not cut off', () => {
    const uptime = heard('a@0 a@5!', 4000);
    expect(outages(uptime, 'direct', 4)).toEqual([[5, 4000]]);
    expect(outages(uptime, 'direct', 60)).toEqual([]);
    expect(outages(uptime, 'carried', 60)).toEqual([[5, 4000]]);
    expect(outages(uptime, 'carried', 3700)).toEqual([]);
  });

  test('the users of a gateway that died are excused for a day, though others go around it', () => {
    const uptime = heard('a@0 b@1 b@2! a@5', 90_000);
    expect(outages(uptime, 'carried', 80_000)).toEqual([[5, 90_000]]);
    expect(outages(uptime, 'carried', 87_000)).toEqual([]);
  });
});

test('a short failure is no outage, and a long one counts from the last success', () => {
  const interruptions = new Interruptions();
  interruptions.failed(0, 'an election');
  interruptions.succeeded(2 * S, 3 * S);
  interruptions.failed(10 * S, 'away');
  interruptions.failed(20 * S, 'away');
  expect(interruptions.spans(21 * S)).toEqual([{ from: 2 * S, to: 21 * S }]);
  interruptions.succeeded(29 * S, 30 * S);
  expect(interruptions.spans(99 * S)).toEqual([{ from: 2 * S, to: 30 * S }]);
});

test('a mark waits for the heartbeat that covers it, and follows the outage before it', () => {
  const calls: string[] = [];
  const queue = new MarkQueue('carried', {
    readUpTo: 0,
    mark: ({ time }) => void calls.push(`mark ${time / S}`),
    outage: (from, to) => void calls.push(`outage ${from / S}-${to / S}`),
  });
  for (const time of [10, 20, 30]) queue.add({ time: time * S, offsets: [7] });

  const uptime = heard('a@0 a@15', 31);
  queue.release(uptime, []);
  expect(calls).toEqual(['mark 10']);
  queue.release(heard('', 61, uptime), []);
  expect(calls.slice(1)).toEqual(['outage 15-20', 'mark 20', 'outage 20-30', 'mark 30']);
});

test.each([
  ['was judged without the gateway is still judged', 0, [[5, 3600]], false],
  ['was cut off is still cut off', 0, [[5, 4000]], true],
  ['had not been looked at is cut off', 4000, [], true],
])('after a restart, a topic that %s', (_, origin, spans, cutOff) => {
  const stored: any = {
    origin: origin * S,
    marks: [{ time: 4000 * S, offsets: [7] }],
    outages: spans.map((span) => span.map((time) => time * S)),
  };
  const queue = new MarkQueue('carried', { readUpTo: 4000 * S, mark() {}, outage() {} }, stored);
  queue.add({ time: 4010 * S, offsets: [7] });
  expect(heard('a@0 a@5!', 4010).cutsOff('carried', queue.grewAfter)).toBe(cutOff);
});
