import { isUtf8 } from 'node:buffer';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeValue } from '../../serde/src/json/decode-value.ts';
import { RepeatedKey } from '../../serde/src/decoder.ts';
import { FieldTree } from '../../serde/src/field-tree.ts';
import { Scanner } from '../../serde/src/json/scanner.ts';
import { WasmScanner } from '../../serde/src/json/wasm-scanner.ts';
import { generator } from './differential/generate.ts';

const tree = new FieldTree([['m', 'i'], ['s']]);
const [reference, fast] = [new Scanner(tree), new WasmScanner()];
const table = fast.buildTable(tree, new Set());

const inputs = fc.oneof(
  fc.nat().map((seed) => generator(seed).record().value ?? Buffer.alloc(0)),
  fc
    .string({ unit: fc.constantFrom(...'{}[]",:\\-.e01 s'.split(''), '"s":', 'null') })
    .map((text) => Buffer.from(`{"m":${text}}`)),
  fc
    .uint8Array()
    .map((bytes) => Buffer.from([...Buffer.from('{"s":"'), ...bytes, ...Buffer.from('"}')])),
);

/** Numbers as doubles, and maps as their entries, sorted and without the null ones. */
function comparable(value) {
  if (typeof value === 'bigint' || typeof value === 'number') return Number(value) + 0;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(comparable);
  const entries = (value instanceof Map ? [...value] : Object.entries(value)).filter(
    ([, entry]) => entry !== null,
  );
  return { entries: entries.sort(([a], [b]) => (a < b ? -1 : 1)).map(comparable) };
}

function parse(bytes) {
  try {
    return isUtf8(bytes) ? JSON.parse(bytes.toString()) : undefined;
  } catch {
    return undefined;
  }
}

/** Each member has one colon outside strings, and JSON.parse keeps one member for each key. */
function repeatsKey(bytes, parsed) {
  const members = (json) => json.replace(/"(\\.|[^"\\])*"/g, '').split(':').length;
  return members(bytes.toString()) > members(JSON.stringify(parsed));
}

test('the scanners accept only what JSON.parse does, and the reference reads all of that alike', async () => {
  await fc.assert(
    fc.property(inputs, (bytes) => {
      const parsed = parse(bytes);
      const decode = () => decodeValue(bytes, 0, bytes.length);
      expect(reference.scan(bytes, 0, bytes.length) === undefined).toBe(parsed !== undefined);
      if (parsed === undefined) expect(fast.scan(table, bytes, 0, bytes.length)).toBe(false);
      else if (repeatsKey(bytes, parsed)) expect(decode).toThrow(RepeatedKey);
      else expect(comparable(decode())).toEqual(comparable(parsed));
    }),
  );
});
