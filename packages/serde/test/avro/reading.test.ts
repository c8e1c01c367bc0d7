import { describe, expect, test } from 'vitest';
import { ExactNumber } from '../../src/binary/datum.ts';
import { Day, Time } from '../../src/index.ts';
import { array, causeOf, decimal, enumeration, fixed, hex, logical, map } from './avro.ts';
import { plain, read, readLazily, record, typeOf } from './avro.ts';

const exact = (text) => new ExactNumber(text);
const mapOf = (object) => new Map(Object.entries(object));
const BIG_DECIMAL = logical('bytes', 'big-decimal');
const WIDE_DECIMAL = fixed(64, { logicalType: 'decimal', precision: 150 });

describe('values', () => {
  test.each([
    ['the largest long', 'long', 'fe ff ff ff ff ff ff ff ff 01', 2n ** 63n - 1n],
    ['the smallest long', 'long', 'ff ff ff ff ff ff ff ff ff 01', -(2n ** 63n)],
    ['a long just past a double', 'long', '82 80 80 80 80 80 80 20', 2n ** 53n + 1n],
    ['the smallest int', 'int', 'ff ff ff ff 0f', -(2n ** 31n)],
    ['an int with padding', 'int', '82 80 00', 1n],
    ['a float as its producer wrote it', 'float', 'cd cc cc 3d', 0.1],
    ['bytes', 'bytes', '04 04 d2', 'BNI='],
    ['a string that starts with a byte order mark', 'string', '08 ef bb bf 61', '\uFEFFa'],
    ['the decimal byte ff', decimal(4, 0), '02 ff', exact('-1')],
    ['a decimal with no scale', decimal(4), '04 04 d2', exact('1234')],
    ['a decimal with a scale', decimal(4, 2), '02 ff', exact('-0.01')],
    ['a decimal with all its digits', decimal(2, 1), '02 9d', exact('-9.9')],
    ['a decimal in a wide fixed', WIDE_DECIMAL, `${'ff'.repeat(63)} 85`, exact('-123')],
    ['a big-decimal', BIG_DECIMAL, '08 04 04 d2 06', exact('1.234')],
    ['a big-decimal with a negative scale', BIG_DECIMAL, '06 02 05 03', exact('5e2')],
    ['a date', logical('int', 'date'), '01', new Day(-1)],
    ['a time of day', logical('long', 'time-micros'), '02', 1n],
    [
      'a uuid in a fixed',
      fixed(16, { logicalType: 'uuid' }),
      '00112233 4455 6677 8899 aabbccddeeff',
      '00112233-4455-6677-8899-aabbccddeeff',
    ],
    [
      'a duration',
      fixed(12, { logicalType: 'duration' }),
      '01000000 02000000 ffffffff',
      mapOf({ months: 1n, days: 2n, milliseconds: 2n ** 32n - 1n }),
    ],
    ['the string of a union', ['string', enumeration('E', 'A')], '00 02 41', 'A'],
    ['the enum of a union', ['string', enumeration('E', 'A')], '02 00', 'A'],
    ['blocks with and without a size', array('int'), '03 04 02 04 02 06 00', [1n, 2n, 3n]],
    ['a map in a block with a size', map('int'), '01 06 02 61 02 00', mapOf({ a: 1n })],
    ['items that take no bytes', array('null'), '06 00', [null, null, null]],
  ])('%s', (_, type, bytes, expected) => {
    expect(read(type, bytes)).toStrictEqual(expected);
    const outer = readLazily(typeOf(record('R', { type, next: 'int' })), hex(`${bytes} 0e`));
    expect([...outer.entries(new Set(['next']))]).toEqual([['next', 7n]]);
  });

  test.each([
    ['millis', -1_000_000n],
    ['micros', -1_000n],
    ['nanos', -1n],
  ])('a timestamp in %s, and a local one as UTC', (unit, nanos) => {
    expect(read(logical('long', `timestamp-${unit}`), '01')).toStrictEqual(new Time(nanos));
    expect(read(logical('long', `local-timestamp-${unit}`), '01')).toStrictEqual(new Time(nanos));
  });

  test.each([
    [decimal(undefined, 2), '02 ff', '/w=='],
    [decimal(0, 0), '02 ff', '/w=='],
    [decimal(2, 3), '02 ff', '/w=='],
    [decimal(2, -1), '02 ff', '/w=='],
    [decimal('2', '1'), '02 ff', '/w=='],
    [fixed(1, { logicalType: 'decimal', precision: 3 }), 'ff', '/w=='],
    [fixed(1, { logicalType: 'uuid' }), 'ff', '/w=='],
    [logical('int', 'timestamp-millis'), '02', 1n],
    [logical('long', 'date'), '02', 1n],
    [logical('long', 'constructor'), '02', 1n],
  ])('the invalid logical type of %j is ignored', (type, bytes, expected) => {
    expect(read(type, bytes)).toBe(expected);
  });

  test('a map gives both values of a repeated key, so that a rule can refuse it', () => {
    const entries = readLazily(typeOf(map('int')), hex('04 02 61 02 02 61 04 00')).entries();
    expect([...entries].join(' ')).toBe('a,1 a,2');
  });

  test('a list can be read in part, later, and again', () => {
    const type = typeOf(record('R', { list: array('int'), next: 'int' }));
    const fields = new Map();
    for (const [name, value] of readLazily(type, hex('04 02 04 00 0e')).entries()) {
      if (name === 'list') value.items().next();
      fields.set(name, value);
    }
    expect(fields.get('next')).toBe(7n);
    expect([plain(fields.get('list')), plain(fields.get('list'))].join(' ')).toBe('1,2 1,2');
  });
});

describe('bytes that are not Avro', () => {
  test.each([
    ['double', '00 00', 'it ends inside f'],
    ['long', '80', 'it ends inside f'],
    ['string', 'fe ff ff ff 0f 61', 'it ends inside f'],
    [array('int'), '02 02', 'it ends inside f'],
    ['bytes', '01', 'it has a negative length in f'],
    ['boolean', '02', 'it has a boolean that is neither 0 nor 1 in f'],
    ['int', '80 80 80 80 10', 'it has a number of more than 32 bits in f'],
    ['int', '80 80 80 80 80 00', 'it has a number of more than 32 bits in f'],
    ['long', `${'80'.repeat(9)} 02`, 'it has a number of more than 64 bits in f'],
    ['long', `${'80'.repeat(10)} 00`, 'it has a number of more than 64 bits in f'],
    ['string', '04 61 ff', 'it has a string that is not UTF-8 in f'],
    ['string', '06 ed a0 80', 'it has a string that is not UTF-8 in f'],
    ['string', `90 03 ${'61'.repeat(199)} c3`, 'it has a string that is not UTF-8 in f'],
    [map('null'), '02 02 ff 00', 'it has a string that is not UTF-8 in f[*]'],
    [enumeration('E', 'A'), '02', 'it has an unknown enum symbol in f'],
    [['null', 'int'], '04', 'it has an unknown union branch in f'],
    [['null', 'int'], '01', 'it has an unknown union branch in f'],
    [array('int'), '01 04 02 00', 'it has a block of the wrong size in f'],
    [decimal(4), '00', 'it has a decimal of no bytes in f'],
    [decimal(2), '02 64', 'it has a decimal of more digits than its precision of 2 in f'],
    [decimal(2), '02 9c', 'it has a decimal of more digits than its precision of 2 in f'],
    [decimal(200), `62 00 ${'ff'.repeat(48)}`, 'it has a decimal of more than 48 bytes in f'],
    [BIG_DECIMAL, '04 02 05 00', 'it has a big-decimal of the wrong length in f'],
    ['int', '02 00', 'it has 1 byte after its last value'],
  ])('%j as %s', (type, bytes, cause) => {
    expect(causeOf(record('R', { f: type }), bytes)).toBe(cause);
  });

  test("a cause names fields and indexes, but not a map's key", () => {
    const type = record('R', { 'line items': array(map(record('I', { price: 'double' }))) });
    expect(causeOf(type, '02 00 02 02 02 6b 00')).toBe('it ends inside "line items"[1][*].price');
    expect(causeOf('string', '')).toBe('it ends inside its top-level value');
  });
});

describe('limits', () => {
  const LINKED = record('Node', { next: ['null', 'Node'] });

  test.each([
    ['ints', array('int')],
    ['nulls', array('null')],
    ['empty records', array(record('Empty', {}))],
    ['empty fixeds', array(fixed(0))],
    ['map entries', map('null')],
  ])('a huge count of %s is refused', (_, type) => {
    for (const count of ['80 ad e2 04', `fe ${'ff'.repeat(8)} 01`, `${'ff'.repeat(9)} 01 00`]) {
      expect(causeOf(type, `${count} 00`)).toMatch(/^it counts too many items for its size/);
    }
  });

  test('many small blocks of nulls are refused as one large block is', () => {
    expect(causeOf(array('null'), `${'7e'.repeat(1000)} 00`)).toMatch(/^it counts too many/);
  });

  test('records that double at each level and take no bytes are refused', () => {
    let type = record('R0', {});
    for (let level = 1; level < 60; level++) type = record(`R${level}`, { a: type, b: type.name });
    expect(causeOf(type, '')).toMatch(/^it has too many values for its size in a\.a\.a\.a…/);
  });

  test('a record may nest 100 deep, and no more', () => {
    expect(causeOf(LINKED, `${'02'.repeat(99)} 00`)).toBe('no fault');
    const cause = 'it nests more than 100 deep in next.next.next.next…next.next.next.next';
    expect(causeOf(LINKED, `${'02'.repeat(100)} 00`)).toBe(cause);
    expect(causeOf(record('Endless', { next: 'Endless' }), '')).toBe(cause);
  });

  test('reading a whole record looks at each byte twice, however deep it nests', () => {
    const type = typeOf(record('Node', { next: ['null', 'Node'], list: array('int') }));
    const bytes = hex(`${'02'.repeat(90)} 00 d0 0f ${'02'.repeat(1000)} ${'00'.repeat(91)}`);
    let looks = 0;
    const watched = new Proxy(bytes, { get: (_, key) => (looks++, bytes[key]) });
    expect(plain(type.read(watched, 0, bytes.length))).toBeInstanceOf(Map);
    expect(looks).toBe(2 * bytes.length);
  });
});
