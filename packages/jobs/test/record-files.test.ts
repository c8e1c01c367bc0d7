import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32, deflateRawSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { parseRules } from '@kafka-gatekeeper/rules';
import { FieldTree, PartDecoder, ROOT_SLOT } from '@kafka-gatekeeper/serde';
import avro from 'avsc';
import * as fc from 'fast-check';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { resource } from '../../rules/test/rules.ts';
import { openFile } from '../src/source/file-source.ts';
import { JsonSplitter } from '../src/source/json-splitter.ts';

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
    views: records.map(({ view }) => view),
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

  test('cuts any array at the right bytes, wherever its chunks end', async () => {
    const item = fc.oneof(
      fc.json({ stringUnit: 'binary' }),
      fc.constantFrom('"\\ud83d\\ude00\\ud800\\u00e9"', '-1.50E+3', '{"a":\r\n1,"a":2}'),
    );
    const cutsRightly = (items, size) => {
      const bytes = Buffer.from(`[\r\n${items.join(' ,\r\n')}\r\n]`);
      const splitter = new JsonSplitter(true);
      for (let at = 0; at < bytes.length; at += size) splitter.write(bytes.subarray(at, at + size));
      splitter.end();
      expect(splitter.found.map(({ value }) => value.toString())).toEqual(items);
      const lines = items.map(
        (_, n) => ['', ...items.slice(0, n), ''].join('\n').split('\n').length,
      );
      expect(splitter.found.map(({ number }) => number)).toEqual(lines);
    };
    await fc.assert(fc.property(fc.array(item), fc.integer({ min: 1, max: 40 }), cutsRightly), {
      numRuns: 500,
    });
  });

  test('leaves an array whole for a rule that expects one', async () => {
    const spec = { fields: [{ name: '[].n', type: 'int' }] };
    expect((await read('[{"n":1},{"n":2}]', { spec })).lines).toEqual([1]);
    expect((await read('[\n{"n":1}\n]\n[\n{"n":2}\n]', { spec })).lines).toEqual([1, 4]);
  });

  test.each([
    [`[\n${A},\n${B},\n]`, 'line 4: JSON allows no comma'],
    [`[\n${A},\n${B},\n`, 'the array is never closed'],
    ['[\n{\n"a":1\n}\n{\n}\n]', 'line 5: a comma or a closing bracket must follow'],
    ['{\n"a": 1\n}\n{\n"a":', 'line 4: the record that starts here is never closed'],
    ['{\n"a": "x\n}', 'line 2: a string is not closed'],
    ['[\r\n{"a":1},\r\n{"a":NaN}\r\n]', 'line 3: JSON has no NaN'],
    ['// exported\n[\n{\n"a":1\n}\n]', 'line 1: JSON allows no comments'],
    ['```json\n[\n{\n"a":1\n}\n]\n```', 'line 1: this is a Markdown fence'],
    ["[\n{'a':1}\n]", `line 2: JSON does not allow "'" here`],
    ['{\n"a":1\n}\n12', 'text outside the JSON'],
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
      'a Markdown fence': `\`\`\`csv\n${CLEAN}\`\`\`\n`,
      'currency signs': CLEAN.replace('1234.50', '"$1,234.50"').replace('-0.5', '($0.5)'),
      'full-width digits': CLEAN.replace('1234.50', '１２３４．５０'),
      'serial dates': CLEAN.replace('2024-01-31T13:00:00Z', '45322.541667')
        .replace('2024-01-31', '45322')
        .replace('2024-02-01', '45323'),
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
    [Buffer.from('n,id\n1,a\n2,café\n', 'latin1'), 'not UTF-8 text. Save it as CSV UTF-8'],
    [Buffer.from('n,id\n2,café', 'latin1'), 'not UTF-8 text. Save it as CSV UTF-8'],
  ])('names the fault in %j', async (content, message) => {
    await expect(read(content, { spec, name: 'costs.csv' })).rejects.toThrow(message);
  });

  test.each([
    ['units', CLEAN.replace('\n', '\n,,(USD),,,,,\n'), 2],
    ['totals', `${CLEAN}Total,,1234.00,,,,,\n`, 4],
  ])('leaves out a row of %s, and says so', async (kind, content, line) => {
    using note = vi.spyOn(console, 'error').mockImplementation(() => {});
    expect((await read(content, { spec, name: 'costs.csv' })).values).toEqual(VALUES);
    expect(note.mock.calls).toEqual([[`note: line ${line} is a row of ${kind}, and is left out`]]);
  });

  test.each([
    'id,n\ntotal,1\na,2',
    'id,n\ntotal,1\ntotal,2',
    'id,day\na,2024-01-31\nTotal,soon',
    'id,n\na,none\nb,2',
  ])('takes both rows of %j for records', async (content) => {
    expect((await read(content, { spec, name: 'costs.csv' })).lines).toEqual([2, 3]);
  });

  test('leaves a lone currency sign or serial for the rule to refuse', async () => {
    const { values } = await read('cost,day\n$1,45322\n2,2024-01-31', { spec, name: 'costs.csv' });
    expect(values[0]).toBe('{"cost":"$1","day":45322}');
  });

  test("knows a spreadsheet's numbers and dates with no rule", async () => {
    const { values } = await read('a,b,c,d,e\n"1,234.5","(3,000)",31/01/2024,"1,2",2024.1.5\n', {
      input: 'csv',
    });
    expect(values).toEqual(['{"a":1234.5,"b":-3000,"c":"2024-01-31","d":"1,2","e":"2024.1.5"}']);
  });

  test('is not stopped by an ambiguous cell that no rule reads', async () => {
    const { values } = await read('n,other\n1,"1,234"', { spec, name: 'costs.csv' });
    expect(values).toEqual(['{"n":1,"other":"1,234"}']);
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
    const blocks = [IDS.slice(0, 1200), [], IDS.slice(1200)].flatMap((ids) => {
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
    const decoder = new PartDecoder('value', new FieldTree([], true));
    for (const content of [container(codec), gzipSync(container(codec))]) {
      const { views } = await read(content);
      expect(views.map((view) => decoder.decode(view).text(ROOT_SLOT))).toEqual(values);
    }
  });

  test('is refused when it is cut short, or has an unknown codec', async () => {
    await expect(read(container('null').subarray(0, -20))).rejects.toThrow(
      /at record \d{4}: the file is cut short/,
    );
    const hugeCount = Buffer.from('Obj\x01\xfe\xff\xff\xff\xff\x0f', 'latin1');
    await expect(read(hugeCount)).rejects.toThrow('cut short');
    await expect(read(container('xz'))).rejects.toThrow('its codec is "xz"');
  });
});
