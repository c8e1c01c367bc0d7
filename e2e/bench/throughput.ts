/** The scenarios that measure work done per CPU-second. */
import { ACTIONS } from '@kafka-gatekeeper/crds';
import { parseAddress } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import { createAuthority, wireClient } from '../src/index.ts';
import { startBareNode } from './contenders/bare-node.ts';
import { startGateway } from './contenders/gateway.ts';
import { startHaproxy } from './contenders/haproxy.ts';
import { startJsonParse } from './contenders/json-parse.ts';
import {
  KROXYLICIOUS_VERSION,
  kroxyliciousJars,
  startKroxylicious,
} from './contenders/kroxylicious.ts';
import { BILLING, SMALL, withBadRows } from './load/datasets.ts';
import type { Dataset } from './load/datasets.ts';
import { fetchLoad } from './load/fetch.ts';
import { produceLoad } from './load/produce.ts';
import type { ProduceOptions } from './load/produce.ts';
import { compare } from './measure.ts';
import type { Case, Rates } from './measure.ts';
import { policyFor, ruleFor } from './stage.ts';
import type { Stage } from './stage.ts';

const BARE = 'Node.js, copying bytes';

/** HAProxy, then the gateway with rules off, on, and on with audit. */
async function standardCases(
  stage: Stage,
  dataset: Dataset,
  options?: ProduceOptions,
): Promise<Case[]> {
  const topic = await stage.topic();
  const load = produceLoad(topic, dataset, options);
  const rule = ruleFor(topic, dataset.spec);
  return [
    { label: 'HAProxy', contender: await stage.start(startHaproxy), load },
    {
      label: 'Gatekeeper, no rule',
      contender: await stage.start(startGateway, [ruleFor('other')]),
      load,
      unchecked: true,
    },
    { label: 'Gatekeeper, validating', contender: await stage.start(startGateway, [rule]), load },
    {
      label: 'Gatekeeper, validating and auditing',
      contender: await stage.start(startGateway, [rule, policyFor(topic)]),
      load,
    },
  ];
}

async function withRivals(stage: Stage, dataset: Dataset): Promise<Rates[]> {
  const cases = await standardCases(stage, dataset);
  const { load } = cases[0]!;
  cases.splice(1, 0, { label: BARE, contender: await stage.start(startBareNode), load });
  cases.push({
    label: 'JSON.parse and the CEL library',
    contender: await stage.start(startJsonParse, { ...dataset.spec, topics: [load.topic] }),
    load,
  });
  const resolved = await kroxyliciousJars().catch((error: unknown) => {
    console.log(`Kroxylicious is left out, since its jars did not resolve: ${messageOf(error)}`);
  });
  if (resolved) {
    const label = `Kroxylicious ${KROXYLICIOUS_VERSION}, JSON syntax only`;
    cases.push({ label, contender: await stage.start(startKroxylicious, load.topic), load });
  }
  return compare(`${dataset.name}, uncompressed, 16 kB batches`, cases);
}

export const headline = (stage: Stage): Promise<Rates[]> => withRivals(stage, BILLING);
export const small = (stage: Stage): Promise<Rates[]> => withRivals(stage, SMALL);

export async function large(stage: Stage): Promise<void> {
  await compare(
    `${BILLING.name}, 256 kB batches`,
    await standardCases(stage, BILLING, { batchBytes: 262_144 }),
  );
}

export async function single(stage: Stage): Promise<void> {
  await compare(
    `${BILLING.name}, one in each request`,
    await standardCases(stage, BILLING, { batchBytes: 1 }),
  );
}

export async function codecs(stage: Stage): Promise<void> {
  const topic = await stage.topic();
  const contender = await stage.start(startGateway, [ruleFor(topic)]);
  const cases = (['none', 'lz4', 'snappy', 'zstd', 'gzip'] as const).map((compression) => {
    return { label: compression, contender, load: produceLoad(topic, BILLING, { compression }) };
  });
  await compare(
    `Validating ${BILLING.name} by codec, 16 kB batches (sizes before compression)`,
    cases,
  );
}

export async function fetch(stage: Stage): Promise<void> {
  const topic = await stage.topic({});
  await produceLoad(topic, BILLING).run(parseAddress(stage.broker), 0.5);
  using client = wireClient(stage.broker);
  const { topicId } = (await client.metadata([topic])).topics[0]!;
  const contenders = {
    HAProxy: await stage.start(startHaproxy),
    [BARE]: await stage.start(startBareNode),
    'Gatekeeper, no rule': await stage.start(startGateway, [ruleFor('other')]),
    'Gatekeeper, Quarantine rule': await stage.start(startGateway, [
      ruleFor(topic, BILLING.spec, 'Quarantine'),
    ]),
    'Gatekeeper, auditing': await stage.start(startGateway, [policyFor(topic)]),
  };
  for (const kilobytes of [16, 256]) {
    const load = fetchLoad(topic, topicId, kilobytes * 1024);
    const cases = Object.entries(contenders).map(([label, contender]) => ({
      label,
      contender,
      load,
      unchecked: true,
    }));
    await compare(`Fetching ${BILLING.name}, ${kilobytes} kB responses`, cases);
  }
}

export async function actions(stage: Stage): Promise<void> {
  const topics = await Promise.all(ACTIONS.map(() => stage.topic()));
  const contender = await stage.start(
    startGateway,
    ACTIONS.map((action, index) => ruleFor(topics[index]!, BILLING.spec, action)),
  );
  const cases = [undefined, 100].flatMap((period) =>
    ACTIONS.map((action, index) => ({
      label: `${action}, ${period ? '1% bad' : 'all valid'}`,
      contender,
      load: produceLoad(topics[index]!, withBadRows(BILLING, period), {
        idempotent: false,
        rejected: action === 'Reject',
      }),
    })),
  );
  await compare(`${BILLING.name} under each action, 16 kB batches`, cases);
}

export async function tls(stage: Stage): Promise<void> {
  const [topic, authority] = [await stage.topic(), await createAuthority()];
  const load = produceLoad(topic, BILLING);
  await compare(`${BILLING.name}, 16 kB batches, with TLS between client and proxy`, [
    { label: 'HAProxy, TLS', contender: await stage.start(startHaproxy, authority), load },
    {
      label: 'Gatekeeper, validating, TLS',
      contender: await stage.start(startGateway, [ruleFor(topic)], authority),
      load,
    },
    {
      label: 'Gatekeeper, validating, plain',
      contender: await stage.start(startGateway, [ruleFor(topic)]),
      load,
    },
  ]);
}

export async function manyRules(stage: Stage): Promise<void> {
  const topic = await stage.topic();
  const load = produceLoad(topic, BILLING);
  const others = Array.from({ length: 1000 }, (_, index) => ruleFor(`other-${index}`));
  await compare(`Validating ${BILLING.name} beside rules for other topics`, [
    { label: 'no others', contender: await stage.start(startGateway, [ruleFor(topic)]), load },
    {
      label: '1,000 others',
      contender: await stage.start(startGateway, [ruleFor(topic), ...others]),
      load,
    },
  ]);
}
