import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { buildBatch } from '@kafka-gatekeeper/wire';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTopics, sharedBootstrap, wireClient } from '../../src/index.ts';
import { costRule } from '../billing.ts';
import { ADMIN_TOKEN, AuditStack, type Auditor } from './stack.ts';

const kafka = sharedBootstrap();
const stack = new AuditStack(kafka, [costRule('cost', ['costs'])]);
const journal = `${stack.prefix}.console`;
const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' };
let auditor: Auditor;

beforeAll(async () => {
  await createTopics(kafka, [journal]);
  auditor = await stack.auditor();
});

afterAll(() => stack[Symbol.asyncDispose]());

test('a request may have a body of 4 MiB, and no more', async () => {
  const post = async (bytes) => {
    const body = '{"rules":"","records":""}'.padEnd(bytes);
    const url = `${auditor.url}/api/v1/playground`;
    return (await fetch(url, { method: 'POST', headers, body })).text();
  };
  expect(await post(4 << 20)).toContain('the file is empty');
  expect(await post((4 << 20) + 1)).toContain('4194304 bytes at most');
});

const upload = ' '.repeat(80 << 20);

test.each([
  ['announced', `content-length: ${upload.length}\r\n\r\n`, ''],
  [
    'chunked',
    `transfer-encoding: chunked\r\n\r\n${upload.length.toString(16)}\r\n`,
    '\r\n0\r\n\r\n',
  ],
])('a client can finish a refused %s upload, and read the answer', async (_, before, after) => {
  const { hostname, port, host } = new URL(auditor.url);
  const socket = connect(Number(port), hostname);
  socket.write(
    `POST /api/v1/playground HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${ADMIN_TOKEN}\r\n`,
  );
  socket.write(`content-type: application/json\r\n${before}${upload}${after}`);
  socket.write(`GET /api/v1/audit HTTP/1.1\r\nhost: ${host}\r\nconnection: close\r\n\r\n`);
  expect((await text(socket)).match(/(?<=HTTP\/1.1 )\d+/g)).toEqual(['413', '200']);
});

const change = (id) => ({ change: { id, at: 1, by: 'test', description: id } });
const facts = { state: 'completed', startedBy: 'test', throttle: null };
const move = (id) => ({
  move: { id, title: id, startedAt: +id, ...facts, partitions: [], restore: [] },
});

test.each([
  [1000, 'changes', change],
  [20, 'moves', move],
])('the history has %i %s, and then the oldest go', async (limit, list, entry) => {
  using client = wireClient(kafka);
  const write = (ids) => {
    const values = ids.map((id) => Buffer.from(JSON.stringify({ version: 1, ...entry(id) })));
    return client.produce(journal, 0, buildBatch(values.map((value) => ({ value }))));
  };
  const shown = async () => {
    const body: any = await (await fetch(`${auditor.url}/api/v1/${list}`, { headers })).json();
    return body[list].map(({ id }) => id).toReversed();
  };
  const ids = Array.from({ length: limit }, (_, index) => `${index}`);
  await write(ids);
  await expect.poll(shown).toEqual(ids);
  await write([`${limit}`]);
  await expect.poll(shown).toEqual([...ids.slice(1), `${limit}`]);
});
