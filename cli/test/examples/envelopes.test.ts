import { describe, expect, test } from 'vitest';
import { linesOf, recordsOf, summariesOf, verdictsOf } from './check.ts';

describe('Debezium', () => {
  const events = recordsOf('examples/debezium/without-schemas.jsonl');
  const [{ schema }] = recordsOf('examples/debezium/with-schemas.jsonl');
  const [create, remove] = ['c', 'd'].map((op) => events.find((event) => event.op === op));

  describe.each([
    ['without-schemas', (value) => value],
    ['with-schemas', (payload) => ({ schema, payload })],
  ])('%s', (name, wrap) => {
    const rules = `examples/debezium/${name}.yaml`;

    test('judges each kind of event, and takes the owner of a delete from `before`', async () => {
      const summaries = await summariesOf(rules, events.map(wrap));
      expect(events.map(({ op }, index) => `${op} ${summaries[index]}`)).toEqual([
        'r valid',
        'c valid',
        'u valid',
        'c ads: after.total',
        'c search: after.currency (type), after.due_on',
        'd search: paid-invoice-is-kept',
        'u valid',
        'd valid',
        't valid',
      ]);
    });

    test('compares the key with the row', async () => {
      const records = [
        create,
        { ...create, after: { ...create.after, id: 7 } },
        { ...remove, before: { ...remove.before, paid_at: null } },
        { ...remove, before: { id: 7, team: '' } },
        { ...create, after: null },
      ];
      const key = ['--key', JSON.stringify(wrap({ id: 2 }))];
      expect(await summariesOf(rules, records.map(wrap), key)).toEqual([
        'valid',
        'search: key-matches-row',
        'valid',
        'billing: key-matches-row',
        'billing: has-row',
      ]);
    });
  });

  test('notices when the converter stops sending schemas', async () => {
    const records = [...linesOf('examples/debezium/with-schemas.jsonl'), create];
    expect(await summariesOf('examples/debezium/with-schemas.yaml', records)).toEqual([
      'valid',
      'ads: after.total',
      'search: paid-invoice-is-kept',
      expect.stringMatching(/^billing: .*\(missing\)/),
    ]);
  });
});

describe('CloudEvents', () => {
  test('in structured mode, each type has its own rule and owner', async () => {
    const events = linesOf('examples/cloudevents/structured.jsonl');
    const verdicts = await verdictsOf('examples/cloudevents/structured.yaml', [...events, {}]);
    expect(verdicts).toMatchObject([
      { violations: [] },
      { violations: [] },
      {
        owner: 'checkout',
        violations: [{ check: 'items[].quantity', message: expect.stringContaining('items[1]') }],
      },
      { owner: 'logistics', violations: [{ rule: 'shop/order-shipped', check: 'country' }] },
      { owner: 'checkout', violations: [{ rule: 'shop/order-events', check: 'type' }] },
      { violations: ['specversion', 'id', 'source', 'type'].map((check) => ({ check })) },
    ]);
  });

  const placed = {
    ce_specversion: '1.0',
    ce_id: 'e-1',
    ce_source: '/shop/checkout',
    ce_type: 'com.example.order.placed',
    ce_time: '2026-03-14T09:30:00Z',
  };
  const label = { ...placed, ce_type: 'com.example.order.label-printed' };
  const future = { ...label, ce_source: '/warehouse/north', ce_time: '2026-03-14T10:30:00Z' };

  test.each([
    ['an order', placed, ['valid', 'checkout: total', 'checkout: value (malformed)']],
    ['a label, whose data is not read', label, Array(3).fill('valid')],
    ['a time in the future', future, Array(3).fill('logistics: time')],
    ['no attributes', {}, Array(3).fill('unknown: id, source, specversion, type')],
  ])('in binary mode, the headers of %s', async (_, headers, expected) => {
    const values = [...linesOf('examples/cloudevents/binary.jsonl'), '%PDF-1.7'];
    const flags = Object.entries(headers).map(([name, value]) => `--header=${name}=${value}`);
    flags.push('--timestamp', placed.ce_time);
    expect(await summariesOf('examples/cloudevents/binary.yaml', values, flags)).toEqual(expected);
  });
});

test("Kafka Connect's decimals, dates and timestamps are read, and a changed schema shows", async () => {
  const payments = linesOf('examples/kafka-connect/payments.jsonl');
  const changed = [
    payments[0].replace('"scale":"2"', '"scale":"3"'),
    payments[0].replace('"payload":{', '$&"fee":1,'),
  ];
  const rules = 'examples/kafka-connect/payments.yaml';
  expect(await summariesOf(rules, [...payments, ...changed])).toEqual([
    'valid',
    'search: amount',
    'ads: booked_on',
    'payments: amount-scale',
    'payments: closed (type)',
  ]);
});
