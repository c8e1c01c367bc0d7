import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameMemory } from '../src/relay/frame-memory.ts';
import { Pump } from '../src/relay/pump.ts';

const Kind = { pass: 0, keep: 1, replace: 2, drop: 3, wait: 4 };

function frameOf(kind, filler) {
  const frame = Buffer.concat([Buffer.alloc(4), Buffer.of(kind), filler]);
  frame.writeInt32BE(frame.length - 4);
  return frame;
}

function outcomeOf(frame) {
  if (frame[4] === Kind.drop) return null;
  return frame[4] === Kind.replace ? Buffer.concat([frame, Buffer.from('!')]) : frame;
}

/** Feeds the chunks as a socket would: through one reused buffer, and never while paused. */
async function pumped(chunks) {
  const written = [];
  let reading = Promise.withResolvers();
  const source = {
    pause: () => (reading = Promise.withResolvers()),
    resume: () => reading.resolve(),
  };
  const destination = {
    congested: false,
    write(bytes, release) {
      written.push(Buffer.from(bytes));
      release?.();
    },
  };
  const memory = new FrameMemory(1 << 20);
  const failures = [];
  const handler = {
    checkSize() {},
    passes: (start) => start[4] === Kind.pass,
    handle: (frame, borrowed) =>
      frame[4] === Kind.wait
        ? Promise.resolve(borrowed ? Buffer.from(frame) : frame)
        : outcomeOf(frame),
    idle() {},
    failed: (error) => failures.push(error),
  };
  const pump = new Pump(source, destination, handler, memory);
  const slab = Buffer.alloc(256);
  for (const chunk of chunks) {
    source.onData(slab.subarray(0, chunk.copy(slab)), false);
    slab.fill(0xee);
    while (pump.held) await reading.promise;
  }
  return { bytes: Buffer.concat(written), failures, used: memory.used, midFrame: pump.midFrame };
}

test('however a stream is cut, the same bytes come out in order, and no memory stays charged', async () => {
  const frames = fc.array(fc.tuple(fc.nat(4), fc.uint8Array({ maxLength: 30, size: 'max' })), {
    minLength: 1,
  });
  const cuts = fc.array(
    fc.oneof(fc.integer({ min: 1, max: 13 }), fc.integer({ min: 1, max: 256 })),
    { minLength: 1 },
  );
  let waits = 0;
  await fc.assert(
    fc.asyncProperty(frames, cuts, async (specs, sizes) => {
      const sent = specs.map(([kind, filler]) => frameOf(kind, filler));
      const stream = Buffer.concat(sent);
      const chunks = [];
      for (let at = 0; at < stream.length; at += chunks.at(-1).length) {
        chunks.push(stream.subarray(at, at + sizes[chunks.length % sizes.length]));
      }
      waits += Number(specs.some(([kind]) => kind === Kind.wait));
      const { bytes, failures, used, midFrame } = await pumped(chunks);
      const expected = Buffer.concat(sent.flatMap((frame) => outcomeOf(frame) ?? []));
      return bytes.equals(expected) && failures.length === 0 && used === 0 && !midFrame;
    }),
  );
  expect(waits).toBeGreaterThan(0);
});
