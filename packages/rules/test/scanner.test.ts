import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FieldTree } from '../../serde/src/field-tree.ts';
import { Scanner } from '../../serde/src/json/scanner.ts';
import { validatorOf, needSharedData, reasons, SHARED_DATA } from './rules.ts';

function suite() {
  const lines = readFileSync(`${SHARED_DATA}/json-suite/cases.jsonl`, 'utf8').trim().split('\n');
  return lines
    .map((line) => JSON.parse(line))
    .map((each) => ({ ...each, bytes: Buffer.from(each.base64, 'base64') }));
}

test('accepts and rejects exactly what the JSON test suite says', (context) => {
  needSharedData(context);
  const scanner = new Scanner(new FieldTree([['a']]));
  const wrong = suite().filter(
    ({ bytes, wellFormed }) => (scanner.scan(bytes, 0, bytes.length) === undefined) !== wellFormed,
  );
  expect(suite()).toHaveLength(281);
  expect(wrong.map(({ name }) => name)).toEqual([]);
});

test('validates each case of the suite alike as the value of a field', (context) => {
  needSharedData(context);
  const validate = validatorOf({
    checks: [{ name: 'same', rule: '!has(self.a) || self.a == self.a' }],
  });
  for (const { name, bytes, wellFormed } of suite()) {
    for (const key of ['a', 'unread']) {
      const record = Buffer.concat([Buffer.from(`{"${key}":`), bytes, Buffer.from('}')]);
      const readsRepeatedKey = key === 'a' && name.includes('duplicated_key');
      expect(reasons(validate(record)), name).toBe(
        wellFormed && !readsRepeatedKey ? 'valid' : 'value:malformed',
      );
    }
  }
});

test.each([
  ['', 'empty'],
  ['null', 'null, not a JSON object'],
  ['[{}]', 'a list, not a JSON object'],
  ['{"a":1,}', 'syntax error at byte 7'],
  ['{"a":"x', 'syntax error at the end'],
  ['{"a":1}{}', 'trailing bytes'],
  ['\uFEFF{"a":1}', 'byte order mark'],
  [Buffer.from('\uFEFF{}', 'utf16le'), 'byte order mark'],
  [Buffer.from('{"b":"caf\xe9"}', 'latin1'), 'invalid UTF-8'],
  [Buffer.from('{"b":"\xed\xa0\x80"}', 'latin1'), 'invalid UTF-8'],
  ['{"a":1,"a":1}', 'a is given twice'],
  ['{"a":null,"\\u0061":1}', 'a is given twice'],
  ['{"a":1,"m":{"k":1},"m":{}}', 'm is given twice'],
  [`{"b":${'['.repeat(1000)}${']'.repeat(1000)}}`, 'deeper than 1000'],
  ['['.repeat(1_000_000), 'deeper than 1000'],
])('malformed value %# is one violation that names its cause', (value, cause) => {
  const validate = validatorOf({
    fields: [
      { name: 'a', type: 'int' },
      { name: 'm.k', type: 'int' },
    ],
  });
  expect(validate(value).violations).toMatchObject([
    { reason: 'malformed', message: expect.stringContaining(cause) },
  ]);
});

test.each([
  ' {\r\n\t"a" : 1 } \n',
  '{"\\u0061":1}',
  '{"a":1,"b":1,"b":2}',
  '{"b":{"a":"nested"},"c":[{"a":"listed"}],"a":1}',
  `{"a":1,"b":${'['.repeat(999)}${']'.repeat(999)}}`,
  '\0\0\0\0\x07{"a":1}',
])('value %# has the field', (value) => {
  expect(
    reasons(validatorOf({ fields: [{ name: 'a', type: 'int', rule: 'a == 1' }] })(value)),
  ).toBe('valid');
});
