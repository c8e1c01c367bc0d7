import { once } from 'node:events';
import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { caBundleWith, createWebhookCertificate } from '../src/sidecar/certificate.ts';
import { createWebhookServer } from '../src/sidecar/webhook.ts';
import { configWith, silent } from './samples.ts';

const servername = 'gk-operator.home.svc';
const identity = (pod: string) => createWebhookCertificate(pod, servername);

test('the bundle keeps live replicas, and drops those that have gone or restarted', async () => {
  const [other, gone, before, own] = await Promise.all(
    ['other', 'gone', 'own', 'own'].map(identity),
  );
  const bundle = [other, gone, before].map((each) => each!.cert).join('\n');
  expect(caBundleWith(bundle, own!, new Set(['other', 'own']))).toBe(
    `${other!.cert}\n${own!.cert}\n`,
  );
});

test('a bundle that someone has filled with nonsense is replaced', async () => {
  const own = await identity('own');
  const nonsense = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----';
  expect(caBundleWith(nonsense, own, new Set())).toBe(`${own.cert}\n`);
});

test('the webhook is trusted through the bundle, and survives what is no review', async ({
  onTestFinished,
}) => {
  const own = await identity('own');
  const server = createWebhookServer(configWith(), own, silent).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const ca = caBundleWith((await identity('other')).cert, own, new Set(['other']));
  const post = async (body: string) => {
    const options = {
      host: '127.0.0.1',
      port: (server.address() as any).port,
      method: 'POST',
      servername,
      ca,
      agent: false,
    };
    const [response] = await once(request(options).end(body), 'response');
    return { status: response.statusCode, body: await text(response) };
  };
  for (const body of ['', 'null', '{"request":{}}']) expect((await post(body)).status).toBe(400);
  const { body } = await post(
    JSON.stringify({
      request: { uid: 'u', namespace: 'home', object: { spec: { containers: [] } } },
    }),
  );
  expect(JSON.parse(body).response).toMatchObject({
    uid: 'u',
    allowed: true,
    patchType: 'JSONPatch',
  });
});
