/**
 * Random schemas, and bytes for them that no serializer would write but that every reader must
 * take: fields out of order and repeated, lists packed or not, and fields of the wrong wire type.
 */
import { hash } from 'node:crypto';
import { fixed, group, lengthField, tag, varint } from './bytes.ts';

const KEYS =
  'int32 int64 uint32 uint64 sint32 sint64 fixed32 fixed64 sfixed32 sfixed64 bool string';
const KEY_TYPES = KEYS.split(' ');
const SCALARS = [...KEY_TYPES, 'string', 'bytes', 'double', 'float'];
const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 15, 16, 255, 256, 2047, 2048, 2 ** 29 - 1];
const INTEGERS = [0n, 1n, 2n, -1n, 127n, 128n, 2n ** 31n, 2n ** 32n, 2n ** 53n + 1n, 2n ** 63n];
const DOUBLES = [0, -0, 0.1, 1.5, -19.99, 1e21, 5e-324, Infinity, NaN];
const TEXTS = ['', 'a', 'b', 'é', '日本', '😀', '__proto__', '\ufeffx', 'é'.repeat(40)];
const FILE_FEATURES = [
  'field_presence = IMPLICIT',
  'utf8_validation = NONE',
  'message_encoding = DELIMITED',
];

/** Fields that are numbered from 1. */
const plainFields = (...types) => types.map((type, at) => ({ type, number: at + 1 }));
const known = (name, file, fields) => ({ name, file, fields });
const VALUE = known('google.protobuf.Value', 'struct', []);
const STRUCT = known('google.protobuf.Struct', 'struct', [
  { number: 1, key: 'string', type: VALUE },
]);
const LIST = known('google.protobuf.ListValue', 'struct', plainFields(VALUE));
VALUE.fields = plainFields('int32', 'double', 'string', 'bool', STRUCT, LIST);
const WELL_KNOWN = [
  VALUE,
  STRUCT,
  LIST,
  known('google.protobuf.Timestamp', 'timestamp', plainFields('int64', 'int32')),
  known('google.protobuf.Duration', 'duration', plainFields('int64', 'int32')),
  known('google.protobuf.Any', 'any', plainFields('string', 'bytes')),
  known('google.protobuf.UInt64Value', 'wrappers', plainFields('uint64')),
  known('google.protobuf.StringValue', 'wrappers', plainFields('string')),
];

class Dice {
  #state;

  constructor(seed) {
    this.#state = String(seed);
  }

  below(count) {
    this.#state = hash('sha1', this.#state);
    return Number.parseInt(this.#state.slice(0, 8), 16) % count;
  }

  oneIn = (count) => this.below(count) === 0;
  pick = (choices) => choices[this.below(choices.length)];
  some = (most, make) => Array.from({ length: this.below(most + 1) }, make);
}

function randomField(dice, number, types, { syntax, isBasic }) {
  const type = dice.pick(dice.pick([SCALARS, SCALARS, types]));
  // The name tells a comparison which numbers have only 32 bits.
  const field = { number, type, name: `${type === 'float' ? 'float' : 'field'}_${number}` };
  const kind = dice.pick(['single', 'single', 'optional', 'repeated', 'map', 'oneof', 'rare']);
  const keys = KEY_TYPES.filter((key) => !isBasic || !key.endsWith('64'));
  if (kind === 'map') return { ...field, key: dice.pick(keys) };
  if (kind === 'repeated') return { ...field, label: 'repeated' };
  if (kind === 'oneof') return { ...field, isInOneof: true };
  if (syntax === 'proto3') return { ...field, label: kind === 'optional' ? 'optional' : '' };
  const isRequired = kind === 'rare' && !isBasic && typeof type === 'string';
  if (syntax === '2023') {
    const presence = isRequired ? 'LEGACY_REQUIRED' : kind === 'optional' && 'EXPLICIT';
    return { ...field, option: presence && `[features.field_presence = ${presence}]` };
  }
  if (kind !== 'rare' || isRequired)
    return { ...field, label: isRequired ? 'required' : 'optional' };
  const fields = [{ name: 'inner', number: 1, type: 'sint32', label: 'optional' }];
  return {
    number,
    label: dice.pick(['optional', 'repeated']),
    group: { fields },
    type: { fields },
  };
}

function fieldText({ name, number, type, key, label = '', option, group: inner }) {
  if (inner)
    return `${label} group SomeGroup${number} = ${number} { ${fieldText(inner.fields[0])} }`;
  const typeName = type.name ?? type;
  const declared = key ? `map<${key}, ${typeName}>` : `${label} ${typeName}`;
  return `${declared} ${name} = ${number} ${option || ''};`;
}

function messageText({ ownName, fields, nested = [] }) {
  const members = fields.filter((field) => field.isInOneof).map(fieldText);
  return [
    `message ${ownName} {`,
    ...fields.filter((field) => !field.isInOneof).map(fieldText),
    members.length > 0 ? `oneof choice { ${members.join(' ')} }` : '',
    ...nested.map(messageText),
    '}',
  ].join('\n');
}

function wireTypeOf(type) {
  if (type.fields || type === 'string' || type === 'bytes') return 2;
  if (type.isEnum) return 0;
  if (/double|fixed64/.test(type)) return 1;
  return /float|fixed32/.test(type) ? 5 : 0;
}

function numberBytes(dice, type) {
  if (type === 'double') return Buffer.from(Float64Array.of(dice.pick(DOUBLES)).buffer);
  if (type === 'float') return Buffer.from(Float32Array.of(dice.pick(DOUBLES)).buffer);
  if (type.isEnum) return varint(dice.pick([0, 1, 1, -1, 7]));
  const value = dice.oneIn(3) ? BigInt(dice.below(1e9)) : dice.pick(INTEGERS);
  const wireType = wireTypeOf(type);
  return wireType === 0 ? varint(value) : fixed(value, wireType === 1 ? 8 : 4);
}

function fieldBytes(dice, field, depth) {
  const { number, type, key } = field;
  if (key) {
    const parts = plainFields(key, type).filter(() => !dice.oneIn(6));
    return lengthField(number, ...parts.map((part) => fieldBytes(dice, part, depth)));
  }
  if (type.fields) {
    const isGroup = field.group || field.isDelimited;
    return (isGroup ? group : lengthField)(number, messageBytes(dice, type, depth + 1));
  }
  if (wireTypeOf(type) === 2) return lengthField(number, dice.pick(TEXTS));
  if (field.label === 'repeated' && dice.oneIn(2)) {
    return lengthField(number, ...dice.some(3, () => numberBytes(dice, type)));
  }
  return Buffer.concat([tag(number, wireTypeOf(type)), numberBytes(dice, type)]);
}

function messageBytes(dice, { fields }, depth) {
  const required = fields.filter((field) => /required/i.test(`${field.label}${field.option}`));
  const chosen = dice.some(Math.max(0, 10 - 3 * depth), () => {
    if (!dice.oneIn(8)) return dice.pick(fields);
    return { number: dice.pick(NUMBERS), type: dice.pick(SCALARS) };
  });
  const all = [...chosen, ...required.filter(() => !dice.oneIn(10))];
  return Buffer.concat(all.map((field) => fieldBytes(dice, field, depth)));
}

function mutated(dice, original) {
  const bytes = [...original];
  const byte = dice.oneIn(2) ? dice.pick([0, 1, 0x7f, 0x80, 0xff]) : dice.below(256);
  const at = dice.below(bytes.length + 1);
  dice.pick([
    () => bytes.splice(at, 1, byte),
    () => bytes.splice(at, 1, bytes[at] ^ (1 << dice.below(8))),
    () => bytes.splice(at, 0, byte),
    () => bytes.splice(at, 1),
    () => bytes.splice(at),
  ])();
  return Buffer.from(bytes);
}

/**
 * A schema of two files whose first message is `shop.Root`, with `count` records and as many mutants.
 * A basic one has no well-known type, no required field and no map with 64-bit keys.
 */
export function generate(seed, count, { isBasic = false } = {}) {
  const dice = new Dice(seed);
  const syntax = dice.pick(['proto2', 'proto3', '2023']);
  const features = syntax === '2023' ? FILE_FEATURES.filter(() => dice.oneIn(3)) : [];
  const isClosed = syntax === '2023' && !features.includes(FILE_FEATURES[0]) && dice.oneIn(2);
  const header = [
    syntax === '2023' ? 'edition = "2023";' : `syntax = "${syntax}";`,
    ...features.map((feature) => `option features.${feature};`),
  ].join('\n');

  const color = { name: 'common.Color', isEnum: true };
  const shared = { name: '.shop.common.Shared', ownName: 'Shared' };
  const inner = { name: 'Root.Inner', ownName: 'Inner' };
  const root = { name: 'Root', ownName: 'Root', nested: [inner] };
  const other = { name: 'shop.Other', ownName: 'Other' };
  const imported = isBasic ? [] : [dice.pick(WELL_KNOWN), dice.pick(WELL_KNOWN)];
  for (const message of [shared, inner, root, other]) {
    const own = message === shared ? [] : [inner, root, other, ...imported];
    const numbers = new Set([1, ...dice.some(12, () => dice.pick(NUMBERS))]);
    message.fields = [...numbers].map((number) => ({
      ...randomField(dice, number, [color, color, shared, ...own], { syntax, isBasic }),
      isDelimited: features.includes(FILE_FEATURES[2]),
    }));
  }

  const closed = isClosed ? 'option features.enum_type = CLOSED;' : '';
  const values = 'option allow_alias = true; NONE = 0; RED = 1; CRIMSON = 1; DARK = -1;';
  const common = `${header} package shop.common; enum Color { ${closed} ${values} }`;
  const files = new Set(imported.map(({ file }) => `google/protobuf/${file}.proto`));
  const imports = ['common.proto', ...files].map((file) => `import "${file}";`);
  const records = Array.from({ length: count }, () => messageBytes(dice, root, 0));
  return {
    text: [header, 'package shop;', ...imports, messageText(root), messageText(other)].join('\n'),
    references: [{ name: 'common.proto', text: `${common}\n${messageText(shared)}` }],
    records,
    mutants: records.map((bytes) => mutated(dice, bytes)),
  };
}
