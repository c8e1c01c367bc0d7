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
import { policyFor, ruleFor } from './scenario-setup.ts';
import type { ScenarioSetup } from './scenario-setup.ts';

const BARE = 'Node.js, copying bytes';

/** HAProxy, then the gateway with rules off, on, and on with audit. */
async function standardCases(
  setup: ScenarioSetup,
  dataset: Dataset,
  options?: ProduceOptions,
): Promise<Case[]> {
  const topic = await setup.topic();
  const load = produceLoad(topic, dataset, options);
  const rule = ruleFor(topic, dataset.spec);
  return [
    { label: 'HAProxy', contender: await setup.start(startHaproxy), load },
    {
      label: 'Gatekeeper, no rule',
      contender: await setup.start(startGateway, [ruleFor('other')]),
      load,
      unchecked: true,
    },
    { label: 'Gatekeeper, validating', contender: await setup.start(startGateway, [rule]), load },
    {
      label: 'Gatekeeper, validating and auditing',
      contender: await setup.start(startGateway, [rule, policyFor(topic)]),
      load,
    },
  ];
}

async function withOtherProxies(setup: ScenarioSetup, dataset: Dataset): Promise<Rates[]> {
  const cases = await standardCases(setup, dataset);
  const { load } = cases[0]!;
  cases.splice(1, 0, { label: BARE, contender: await setup.start(startBareNode), load });
  cases.push({
    label: 'JSON.parse and the CEL library',
    contender: await setup.start(startJsonParse, { ...dataset.spec, topics: [load.topic] }),
    load,
  });
  const resolved = await kroxyliciousJars().catch((error: unknown) => {
    console.log(`Kroxylicious is left out, since its jars did not resolve: ${messageOf(error)}`);
  });
  if (resolved) {
    const label = `Kroxylicious ${KROXYLICIOUS_VERSION}, JSON syntax only`;
    cases.push({ label, contender: await setup.start(startKroxylicious, load.topic), load });
  }
  return compare(`${dataset.name}, uncompressed, 16 kB batches`, cases);
}

export const headline = (setup: ScenarioSetup): Promise<Rates[]> =>
  withOtherProxies(setup, BILLING);
export const small = (setup: ScenarioSetup): Promise<Rates[]> => withOtherProxies(setup, SMALL);

export async function large(setup: ScenarioSetup): Promise<void> {
  await compare(
    `${BILLING.name}, 256 kB batches`,
    await standardCases(setup, BILLING, { batchBytes: 262_144 }),
  );
}

export async function single(setup: ScenarioSetup): Promise<void> {
  await compare(
    `${BILLING.name}, one in each request`,
    await standardCases(setup, BILLING, { batchBytes: 1 }),
  );
}

export async function codecs(setup: ScenarioSetup): Promise<void> {
  const topic = await setup.topic();
  const contender = await setup.start(startGateway, [ruleFor(topic)]);
  const cases = (['none', 'lz4', 'snappy', 'zstd', 'gzip'] as const).map((compression) => {
    return { label: compression, contender, load: produceLoad(topic, BILLING, { compression }) };
  });
  await compare(
    `Validating ${BILLING.name} by codec, 16 kB batches (sizes before compression)`,
    cases,
  );
}

export async function fetch(setup: ScenarioSetup): Promise<void> {
  const topic = await setup.topic({});
  await produceLoad(topic, BILLING).run(parseAddress(setup.broker), 0.5);
  using client = wireClient(setup.broker);
  const { topicId } = (await client.metadata([topic])).topics[0]!;
  const contenders = {
    HAProxy: await setup.start(startHaproxy),
    [BARE]: await setup.start(startBareNode),
    'Gatekeeper, no rule': await setup.start(startGateway, [ruleFor('other')]),
    'Gatekeeper, Quarantine rule': await setup.start(startGateway, [
      ruleFor(topic, BILLING.spec, 'Quarantine'),
    ]),
    'Gatekeeper, auditing': await setup.start(startGateway, [policyFor(topic)]),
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

export async function actions(setup: ScenarioSetup): Promise<void> {
  const topics = await Promise.all(ACTIONS.map(() => setup.topic()));
  const contender = await setup.start(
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

export async function tls(setup: ScenarioSetup): Promise<void> {
  const [topic, authority] = [await setup.topic(), await createAuthority()];
  const load = produceLoad(topic, BILLING);
  await compare(`${BILLING.name}, 16 kB batches, with TLS between client and proxy`, [
    { label: 'HAProxy, TLS', contender: await setup.start(startHaproxy, authority), load },
    {
      label: 'Gatekeeper, validating, TLS',
      contender: await setup.start(startGateway, [ruleFor(topic)], { authority }),
      load,
    },
    {
      label: 'Gatekeeper, validating, plain',
      contender: await setup.start(startGateway, [ruleFor(topic)]),
      load,
    },
  ]);
}

export async function manyRules(setup: ScenarioSetup): Promise<void> {
  const topic = await setup.topic();
  const load = produceLoad(topic, BILLING);
  const others = Array.from({ length: 1000 }, (_, index) => ruleFor(`other-${index}`));
  await compare(`Validating ${BILLING.name} beside rules for other topics`, [
    { label: 'no others', contender: await setup.start(startGateway, [ruleFor(topic)]), load },
    {
      label: '1,000 others',
      contender: await setup.start(startGateway, [ruleFor(topic), ...others]),
      load,
    },
  ]);
}
