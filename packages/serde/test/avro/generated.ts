/** Random Avro schemas, each with a value in the form that avsc writes. */
import * as fc from 'fast-check';

// `fc.gen` keeps every function that it is given, so these are made once.
const itself = (arbitrary) => arbitrary;
const evenlyUpTo = (max) => fc.noBias(fc.nat(max));
const bytesOf = (minLength, maxLength) =>
  fc.uint8Array({ minLength, maxLength }).map((bytes) => Buffer.from(bytes));
/** A decimal's integer that has at most two digits for each of its bytes. */
const digitsIn = (size) =>
  fc.integer({ min: 1 - 100 ** size, max: 100 ** size - 1 }).map((value) => {
    const bytes = Buffer.alloc(size);
    bytes.writeIntBE(value, 0, size);
    return bytes;
  });
const TEXT = fc.oneof(fc.string(), fc.string({ unit: 'binary' }));
const KEY = fc.constantFrom('', 'a', 'b', 'é', '10');
const LONG = fc
  .tuple(fc.noBias(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)), fc.bigInt(0n, 63n))
  .map(([value, shift]) => value >> shift);

const SCALARS = [
  ['null', fc.constant(null)],
  ['boolean', fc.boolean()],
  ['int', fc.integer()],
  ['long', LONG],
  ['float', fc.float()],
  ['double', fc.double()],
  ['string', TEXT],
  ['bytes', bytesOf(0, 5)],
  [{ type: 'int', logicalType: 'date' }, fc.integer()],
  [{ type: 'long', logicalType: 'timestamp-millis' }, LONG],
  [{ type: 'long', logicalType: 'timestamp-micros' }, LONG],
  [{ type: 'bytes', logicalType: 'decimal', precision: 38 }, bytesOf(1, 15)],
  [{ type: 'bytes', logicalType: 'decimal', precision: 38, scale: 9 }, bytesOf(1, 15)],
];

/** A type is its schema, the name of its branch in a union, and a function that draws a value. */
function drawCase(draw) {
  const upTo = (max) => draw(evenlyUpTo, max);
  const pick = (choices) => choices[upTo(choices.length - 1)];
  const several = (max, make) => Array.from({ length: upTo(max) }, (_, index) => make(index));
  const defined = [];
  let names = 0;

  function named(attributes, value, name = `n${upTo(1)}.T${names++}`) {
    defined.push({ schema: name, branch: name, value });
    return { schema: { ...attributes, name }, branch: name, value };
  }

  function scalar() {
    const [schema, values] = pick(SCALARS);
    return { schema, branch: schema.type ?? schema, value: () => draw(itself, values) };
  }

  function fixed() {
    const size = upTo(4);
    const decimal =
      size > 0 && pick([{}, { logicalType: 'decimal', precision: 2 * size, scale: 1 }]);
    const value = () => (decimal.precision ? draw(digitsIn, size) : draw(bytesOf, size, size));
    return named({ type: 'fixed', size, ...decimal }, value);
  }

  function enumeration() {
    const symbols = ['A', ...several(70, (index) => `S${index}`)];
    return named({ type: 'enum', symbols }, () => pick(symbols));
  }

  function array(depth) {
    const { schema, value } = any(depth);
    const items = () => several(3, value);
    return { schema: { type: 'array', items: schema }, branch: 'array', value: items };
  }

  function map(depth) {
    const { schema, value } = any(depth);
    const entries = () => Object.fromEntries(several(3, () => [draw(itself, KEY), value()]));
    return { schema: { type: 'map', values: schema }, branch: 'map', value: entries };
  }

  function record(depth) {
    const name = `n${upTo(1)}.T${names++}`;
    const types = several(5, () => any(depth));
    const value = () => Object.fromEntries(types.map((type, index) => [`f${index}`, type.value()]));
    const self = () => (upTo(3) === 3 ? { [name]: value() } : null);
    if (upTo(3) === 0) types.push({ schema: ['null', name], value: self });
    const fields = types.map(({ schema }, index) => ({ name: `f${index}`, type: schema }));
    return named({ type: 'record', fields }, value, name);
  }

  function union(depth) {
    const branches = [];
    for (let tries = 1 + upTo(3); tries > 0; tries--) {
      const definedBefore = defined.length;
      const type = notUnion(depth);
      if (branches.every(({ branch }) => branch !== type.branch)) branches.push(type);
      else defined.length = definedBefore;
    }
    const wrap = ({ branch, value }) => (branch === 'null' ? null : { [branch]: value() });
    return { schema: branches.map(({ schema }) => schema), value: () => wrap(pick(branches)) };
  }

  function notUnion(depth) {
    const reference = () => (defined.length > 0 ? pick(defined) : scalar());
    const leaves = [scalar, scalar, scalar, scalar, fixed, enumeration, reference];
    return pick(depth < 4 ? [...leaves, array, map, record] : leaves)(depth + 1);
  }

  const any = (depth) => (upTo(4) === 0 ? union(depth) : notUnion(depth));
  const { schema, value } = pick([any, record, record, record])(0);
  return { schema, value: value() };
}

/** Shrinking a case of so many draws takes minutes, so a failure is shown as it was found. */
export const CASES = fc.noShrink(fc.gen().map(drawCase));
