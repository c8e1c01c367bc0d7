import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32, deflateRawSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { parseRules } from '@kafka-gatekeeper/rules';
import { afterAll, describe, expect, test } from 'vitest';
import { resource } from '../../rules/test/rules.ts';
import { openFile } from '../src/source/file-source.ts';

const avro = createRequire(new URL('../../serde/', import.meta.url))('avsc');
const snappy = createRequire(new URL('../../wire/', import.meta.url))('snappyjs');
const directory = mkdtempSync(join(tmpdir(), 'record-files-'));
afterAll(() => rmSync(directory, { recursive: true }));

async function read(content, { name = 'records', spec, ...options } = {}) {
  const path = join(directory, name);
  writeFileSync(path, content);
  const rules = spec && parseRules(JSON.stringify(resource(spec)), 'rules.json').rules;
  const source = await openFile(path, { rules, ...options });
  const records = (await Array.fromAsync(source.read())).flat();
  return {
    lines: records.map(({ place }) => place.line),
    values: records.map(({ view }) => view.bytes.toString('utf8', view.valueStart)),
    bytes: records.map(({ view }) => view.bytes),
    progress: source.progress(),
  };
}

describe('JSON', () => {
  const A = '{"n":9007199254740993.10,"n":"]}\\\\"}';
  const B = '{"s":"\\"{"}';

  test.each([
    ['lines', `${A}\n\n${B}`, [1, 3]],
    ['an array on one line', `[${A},${B}]\n`, [1, 2]],
    ['an array with an item a line', `[\n${A},\n${B}\n]`, [2, 3]],
    ['an array with CRLF', `[\r\n  ${A},\r\n  ${B}\r\n]\r\n`, [2, 3]],
    ['an array with CR', `[\r${A},\r${B}\r]`, [2, 3]],
    ['an array with leading commas', `[${A}\n,${B}\n]`, [1, 2]],
    ['two arrays', `[\n${A}\n]\n[\n${B}\n]`, [2, 5]],
    ['joined values', A + B, [1, 2]],
    ['gzip', gzipSync(`[${A},${B}]`), [1, 2]],
    ['UTF-16', Buffer.from(`\uFEFF[${A},\n${B}]`, 'utf16le'), [1, 2]],
  ])("keeps each record's own text in %s", async (_, content, lines) => {
    expect(await read(content)).toMatchObject({ values: [A, B], lines });
  });

  test('reads indented values that span chunks, and reports its progress', async () => {
    const values = Array.from({ length: 3000 }, (_, n) =>
      JSON.stringify({ n, s: '\\"'.repeat(n % 50) }, null, 2),
    );
    const content = values.join('\n');
    expect(await read(content)).toMatchObject({
      values,
      progress: { done: content.length, total: content.length },
    });
    expect((await read(content, { limit: 2 })).lines).toEqual([1, 5]);
  });

  test('keeps invalid UTF-8, and items that are no objects', async () => {
    const { bytes } = await read(Buffer.from('[{"a":"é"},1.0,"x, y",null]', 'latin1'));
    expect(bytes.map((each) => each.toString('latin1'))).toEqual([
      '{"a":"é"}',
      '1.0',
      '"x, y"',
      'null',
    ]);
  });

  test.each(['{', '[', '{"a":', '{"a":1,', '{"a":"x', '[{"a":1},', 'a,b', '{}{}', '[{}]'])(
    'takes a first line of %s for one record',
    async (first) => {
      expect((await read(`${first}\n${A}\n${B}\n`)).values).toEqual([first, A, B]);
      expect((await read(`${first}\n${A}\n`)).values).toEqual([first, A]);
    },
  );

  test('leaves an array whole for a rule that expects one', async () => {
    const spec = { fields: [{ name: '[].n', type: 'int' }] };
    expect((await read('[{"n":1},{"n":2}]', { spec })).lines).toEqual([1]);
    expect((await read('[\n{"n":1}\n]\n[\n{"n":2}\n]', { spec })).lines).toEqual([1, 4]);
  });

  test.each([
    [`[\n${A},\n${B},\n]`, 'line 4: JSON allows no comma'],
    [`[\n${A},\n${B},\n`, 'the array is never closed'],
    ['[\n{\n"a":1\n}\n{\n}\n]', 'line 5: a comma or ] must follow'],
    ['{\n"a": 1\n}\n{\n"a":', 'line 4: the record that starts here is never closed'],
    ['{\n"a": "x\n}', 'line 2: a string is not closed'],
    [gzipSync(A).subarray(0, -6), 'gzip data is damaged'],
    ['PK\x03\x04', 'a spreadsheet'],
  ])('names the fault in %j', async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });
});

describe('CSV', () => {
  const types = {
    id: 'string',
    n: 'int',
    cost: 'decimal',
    paid: 'bool',
    at: 'timestamp',
    day: 'date',
    'tags.team': 'string',
    items: 'list',
  };
  const spec = { fields: Object.entries(types).map(([name, type]) => ({ name, type })) };
  const ROWS = [
    Object.keys(types),
    [
      '007',
      '9007199254740993',
      '1234.50',
      'true',
      '2024-01-31T13:00:00Z',
      '2024-01-31',
      'café',
      '[1.0]',
    ],
    ['12', 'x', '-0.5', 'false', 'NULL', '2024-02-01', '', '[]'],
  ];
  const VALUES = [
    '{"id":"007","n":9007199254740993,"cost":1234.50,"paid":true,"at":"2024-01-31T13:00:00Z","day":"2024-01-31","tags":{"team":"café"},"items":[1.0]}',
    '{"id":"12","n":"x","cost":-0.5,"paid":false,"at":null,"day":"2024-02-01","tags":null,"items":[]}',
  ];
  const table = (delimiter = ',', end = '\n') =>
    ROWS.map((row) => row.join(delimiter) + end).join('');
  const CLEAN = table();

  test.each(
    Object.entries({
      'nothing odd': CLEAN,
      semicolons: table(';'),
      tabs: table('\t'),
      'spaces after commas': table(', '),
      CRLF: table(',', '\r\n'),
      CR: table(',', '\r'),
      quotes: CLEAN.replace(/[^,\n]+/g, '"$&"'),
      'a BOM': `\uFEFF${CLEAN}`,
      'UTF-16': Buffer.from(`\uFEFF${table('\t')}`, 'utf16le'),
      gzip: gzipSync(CLEAN),
      'a sep line': `sep=;\n${table(';')}`,
      'a header in capitals': CLEAN.replace(/.*/, (header) => header.toUpperCase()),
      'a title': `Costs, by team\n\n${CLEAN}`,
      'empty rows': table(',', '\n,,,\n \n'),
      'empty columns': table(',', ',,\n'),
      'a repeated header': `${CLEAN}${ROWS[0].join()}\n`,
      'decimal commas': table(';').replace('1234.50', '1.234,50').replace('-0.5', '-0,5'),
      'thousands and brackets': CLEAN.replace('1234.50', '"1,234.50"').replace('-0.5', '(.5)'),
      'SQL times': CLEAN.replace('T13:00:00Z', ' 14:00:00+01'),
      'US dates': CLEAN.replace('2024-01-31T13:00:00Z', '1/31/2024 1:00 PM').replace(
        '2024-02-01',
        '2/1/2024',
      ),
      'European dates': CLEAN.replace(/2024-(\d\d)-(\d\d)/g, '$2/$1/2024'),
      'named months': CLEAN.replace('2024-02-01', '1 Feb 2024'),
    }),
  )('reads a file with %s', async (_, content) => {
    expect((await read(content, { spec, name: 'costs.csv' })).values).toEqual(VALUES);
  });

  test.each([
    ['cost\n"1,234"', 'line 2, column "cost": "1,234" may be 1234 or 1.234'],
    ['n;cost\n1;1.234', 'Pass --decimal-mark'],
    ['day\n01/02/2024', 'may be 2024-02-01 or 2024-01-02. Pass --date-order'],
    ['n,id\n1,"a\r\nb"\n2,c,d', 'line 4 has 3 cells, but the header on line 1 has 2'],
    ['n,id\n1,a\n2', 'line 3 has 1 cell'],
    ['n,id\n1,a\n2,"b\n3,c', 'line 3: a quote is never closed'],
    ['n,n\n1,2', 'give the same field'],
    ['1,a\n2,b', 'needs a header row'],
    [Buffer.from('n,id\n1,a\n2,café\n', 'latin1'), 'line 3 is not UTF-8'],
    [Buffer.from('n,id\n2,café', 'latin1'), 'line 2 is not UTF-8'],
  ])('names the fault in %j', async (content, message) => {
    await expect(read(content, { spec, name: 'costs.csv' })).rejects.toThrow(message);
  });

  test('takes the meaning of an ambiguous cell from an option', async () => {
    const { values } = await read('cost;day\n1.234;01/02/2024', {
      spec,
      decimalMark: 'comma',
      dateOrder: 'mdy',
    });
    expect(values).toEqual(['{"cost":1234,"day":"2024-01-02"}']);
  });

  test('finds the table and its types with no rule and no name', async () => {
    const { values } = await read(
      'Costs\n\nid;cost;ok;a.b;tags\n12;1,5;TRUE;x;{"a":1}\n012;2;false;3;\n',
    );
    expect(values).toEqual([
      '{"id":"12","cost":1.5,"ok":true,"a":{"b":"x"},"tags":{"a":1}}',
      '{"id":"012","cost":2,"ok":false,"a":{"b":"3"},"tags":null}',
    ]);
  });

  test("puts columns under the rule's root", async () => {
    const rooted = { root: 'after', fields: [{ name: 'id', type: 'string' }] };
    expect((await read('id\n1', { spec: rooted, input: 'csv' })).values).toEqual([
      '{"after":{"id":"1"}}',
    ]);
  });

  test('loses no row of a long file', async () => {
    const numbers = Array.from({ length: 50_000 }, (_, n) => n);
    const { values, lines } = await read(`n,id\n${numbers.map((n) => `${n},"é\né"\n`).join('')}`, {
      spec,
      input: 'csv',
    });
    expect(values).toEqual(numbers.map((n) => `{"n":${n},"id":"é\\né"}`));
    expect(lines.at(-1)).toBe(100_000);
  });
});

describe('an Avro container', () => {
  const long = avro.types.LongType.__with({
    fromBuffer: (bytes) => bytes.readBigInt64LE(),
    toBuffer: (value) => Buffer.from(BigInt64Array.of(value).buffer),
    fromJSON: BigInt,
    toJSON: Number,
    isValid: (value) => typeof value === 'bigint',
    compare: (a, b) => Number(a - b),
  });
  const schema = {
    type: 'record',
    name: 'Cost',
    fields: [
      { name: 'id', type: 'long' },
      { name: 'cost', type: { type: 'bytes', logicalType: 'decimal', precision: 9, scale: 2 } },
      { name: 'team', type: ['null', 'string'] },
    ],
  };
  const CODECS = {
    null: (block) => block,
    deflate: deflateRawSync,
    zstandard: zstdCompressSync,
    snappy: (block) =>
      Buffer.concat([
        snappy.compress(block),
        Buffer.from(crc32(block).toString(16).padStart(8, '0'), 'hex'),
      ]),
  };
  const IDS = Array.from({ length: 2000 }, (_, n) => 2n ** 62n + BigInt(n));

  // avsc's own container writer would drop the decimal from the schema.
  function container(codec) {
    const encode = (type, value) => avro.Type.forSchema(type).toBuffer(value);
    const type = avro.Type.forSchema(schema, { registry: { long } });
    const sync = Buffer.alloc(16, 7);
    const metadata = { 'avro.schema': JSON.stringify(schema), 'avro.codec': codec };
    const blocks = [IDS.slice(0, 1200), IDS.slice(1200)].flatMap((ids) => {
      const records = ids.map((id) =>
        type.toBuffer({ id, cost: Buffer.of(0x04, 0xe2), team: 'web' }),
      );
      const block = (CODECS[codec] ?? CODECS.null)(Buffer.concat(records));
      return [encode('long', ids.length), encode('bytes', block), sync];
    });
    return Buffer.concat([
      Buffer.from('Obj\x01'),
      encode({ type: 'map', values: 'string' }, metadata),
      sync,
      ...blocks,
    ]);
  }

  test.each(Object.keys(CODECS))('gives exact values with the codec %s', async (codec) => {
    const values = IDS.map((id) => `{"id":${id},"cost":12.50,"team":"web"}`);
    expect((await read(container(codec))).values).toEqual(values);
    expect((await read(gzipSync(container(codec)))).values).toEqual(values);
  });

  test('is refused when it is cut short, or has an unknown codec', async () => {
    await expect(read(container('null').subarray(0, -20))).rejects.toThrow(
      /at record \d{4}: the file is cut short/,
    );
    await expect(read(container('xz'))).rejects.toThrow('its codec is "xz"');
  });
});
