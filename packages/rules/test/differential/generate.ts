/** Seeded rules and records, drawn to sit on the edges of what the fast path covers. */
import { spellings } from './spellings.ts';

/** With `spelled`, rules also use envelopes, lists and other spellings, and records match them. */
export function generator(seed, spelled = false) {
  let state = seed >>> 0;
  const below = (limit) => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) % limit;
  };
  const pick = (...choices) => choices[below(choices.length)];
  const oneIn = (odds) => below(odds) === 0;
  const several = (most, make) => Array.from({ length: below(most + 1) }, make);
  const random = { below, pick, oneIn, several };
  if (!spelled) return { ...rules(random), ...records(random) };
  const extras = spellings(random);
  const plain = { ...rules(random), ...records(random, extras.respell) };
  return { ...plain, ...extras.extend(plain) };
}

/** By path. The last four are never declared. */
const FIELDS = {
  i: 'int',
  j: 'int',
  x: 'double',
  y: 'double',
  d: 'decimal',
  e: 'decimal',
  s: 'string',
  AKeyThatIsLongerThanSixteenBytes: 'string',
  b: 'bool',
  t: 'timestamp',
  u: 'timestamp',
  l: 'list',
  m: 'map',
  'm.i': 'int',
  'm.é': 'string',
  'm.free': 'double',
  n: 'double',
  text: 'string',
  flag: 'bool',
};
const DECLARED = Object.keys(FIELDS).slice(0, -4);

const WORDS = [
  '',
  'a',
  'ab',
  'USD',
  'usd',
  'é',
  '😀',
  '\uffff',
  'a b',
  'x'.repeat(63),
  'x'.repeat(64),
];
const INTS = [
  '0',
  '1',
  '2',
  '-1',
  '7',
  '-7',
  '94906267',
  '9007199254740991',
  '9007199254740993',
  '-9223372036854775808',
  '9223372036854775807',
];
/** Some of these share a double. */
const DECIMALS = [
  '0',
  '-0.0',
  '0.1',
  '0.10',
  '0.3',
  '0.30000000000000001',
  '9.007199254740991',
  '9.007199254740992',
  '1e-400',
];
const TIMES = [
  '2024-02-29T00:00:00Z',
  '2024-02-29T00:00:00.000000001Z',
  '2024-02-28T23:00:00-01:00',
  '1969-12-31T23:59:59.5Z',
  '0001-01-01T00:00:00Z',
  '9999-12-31T23:59:59Z',
  '0002-01-01T00:00:00Z',
];

function rules({ below, pick, oneIn, several }) {
  const path = (name) =>
    `self${name
      .split('.')
      .map((key) => `["${key}"]`)
      .join('')}`;
  const field = (type) =>
    path(pick(...Object.keys(FIELDS).filter((name) => FIELDS[name] === type)));
  const literals = {
    int: () => pick(...INTS.slice(0, oneIn(4) ? 11 : 6)),
    double: () =>
      pick('0.0', '-0.0', '0.5', '1.0', '2.0', '-2.5', '1e-9', '1e300', '9007199254740992.0'),
    decimal: () => pick(...DECIMALS),
    string: () => JSON.stringify(pick(...WORDS)),
    bool: () => pick('true', 'false'),
    timestamp: () => `timestamp("${pick(...TIMES)}")`,
    duration: () => `duration("${pick('0s', '1ns', '-1ns', '1h', '-1.5s', '2500000h')}")`,
  };
  const compare = () => pick('==', '!=', '<', '<=', '>', '>=');
  // `e` gives a smaller expression of a type.
  const forms = {
    bool: [
      (e) => `${e('bool')} ${pick('&&', '||')} ${e('bool')}`,
      (e) => `${e('bool')} ${pick('&&', '||', '==')} ${e('bool')}`,
      (e) => `!${e('bool')}`,
      ...Object.keys(literals).map((type) => (e) => `${e(type)} ${compare()} ${e(type)}`),
      (e) => `${e('double')} ${compare()} ${pick(literals.int(), e('double'))}`,
      (e) => `${e('int')} ${pick('<', '>=')} ${e('double')}`,
      (e, type = pick('int', 'double', 'string')) =>
        `${e(type)} in [${[literals[type](), ...several(3, literals[type])].join()}]`,
      () =>
        `${field(pick('int', 'double', 'string'))} ${pick('== 1', 'in [1, "a", 0.5, true]', '!= "a"', '== null')}`,
      () => `has(${path(pick(...Object.keys(FIELDS)))})`,
      (e) =>
        `${e('string')}.${pick('contains', 'startsWith', 'endsWith', 'matches')}(${e('string')})`,
      (e) => `${e('string')}.matches(${pick('"^[A-Z]{3}$"', '"^.$"', '"(x+)+y"', '"x{60}"')})`,
      () => `${field(pick('int', 'string'))} ${pick('in self.l', 'in self.m')}`,
      (e) => `self.l.${pick('all', 'exists')}(v, v == ${e('int')})`,
      (e) => `has(kafka.key) && kafka.key == ${e('string')}`,
    ],
    int: [
      (e) => `${e('int')} ${pick('+', '-', '*', '/', '%')} ${e('int')}`,
      (e) => `${e('int')} ${pick('+', '-', '*', '/', '%')} ${e('int')}`,
      (e) => `${pick('-', 'math.abs')}(${e('int')})`,
      (e) => `int(${e(pick('double', 'string'))})`,
      (e) => `size(${oneIn(4) ? pick('self.l', 'self.m') : e('string')})`,
    ],
    double: [
      (e) =>
        `${e('double')} ${pick('+', '-', '*', '/')} ${oneIn(4) ? literals.int() : e('double')}`,
      (e) => `1.0 / double(${e('int')})`,
      (e) =>
        `${pick('-', 'math.abs', 'math.round', 'math.floor', 'math.sqrt', 'double')}(${e('double')})`,
    ],
    decimal: [
      (e) => `${e('decimal')} ${pick('+', '-', '*', '/')} ${e(pick('decimal', 'double'))}`,
      () => field('decimal'),
    ],
    string: [
      (e) => `${e('string')} + ${e('string')}`,
      () => field('string'),
      () => field('string'),
    ],
    timestamp: [
      (e) => `${e('timestamp')} ${pick('+', '-')} ${e('duration')}`,
      (e) => `${e('duration')} + ${e('timestamp')}`,
    ],
    duration: [
      (e) => `${e('timestamp')} - ${e('timestamp')}`,
      (e) => `${e('duration')} ${pick('+', '-')} ${e('duration')}`,
    ],
  };

  function expression(type, depth) {
    if (depth === 0) return type === 'duration' || oneIn(3) ? literals[type]() : field(type);
    const smaller = (other) => `(${expression(other, below(depth))})`;
    if (oneIn(12)) return `${smaller('bool')} ? ${smaller(type)} : ${smaller(type)}`;
    return pick(...forms[type])(smaller);
  }

  return {
    expression: () => expression('bool', 1 + below(4)),
    /** One condition twice, with its operands in both orders. */
    mirrored() {
      const type = pick('bool', 'bool', 'int', 'double', 'decimal', 'string', 'timestamp');
      const [a, b] = [below(3), below(3)].map((depth) => `(${expression(type, depth)})`);
      const isNumber = ['int', 'double', 'decimal'].includes(type);
      return pick(
        [`${a} == ${b}`, `${b} == ${a}`],
        [`${a} < ${b}`, `${b} > ${a}`],
        [`size([${a}, ${b}]) == 2`, `size([${b}, ${a}]) == 2`],
        ...(type === 'bool' ? ['&&', '||'] : []).map((op) => [
          `${a} ${op} ${b}`,
          `${b} ${op} ${a}`,
        ]),
        ...(isNumber ? ['+', '*'] : []).map((op) => [`${a} ${op} ${b} > 1`, `${b} ${op} ${a} > 1`]),
      );
    },
    spec: () => ({
      owner: pick(
        undefined,
        { key: 's' },
        { key: 'm.é', default: 'd' },
        { key: 'n' },
        { header: 'h' },
      ),
      action: pick('Observe', 'Mark', 'Reject'),
      tombstones: pick('Allow', 'Deny'),
      fields: DECLARED.filter(() => !oneIn(12)).map((name) => ({
        name,
        type: FIELDS[name],
        optional: !oneIn(4),
      })),
    }),
  };
}

function records({ below, pick, oneIn, several }, respell = (_type, json) => json) {
  const digits = (most) => `${below(10)}${several(most, () => pick(0, 0, 9, below(10))).join('')}`;
  const pair = (limit) => String(below(limit)).padStart(2, '0');
  const space = () => (oneIn(16) ? pick(' ', '\n  ', '\t', '\r\n') : '');
  const escaped = (text) =>
    `"${text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)}"`;
  const quoted = (text, odds) => (oneIn(odds) ? escaped(text) : JSON.stringify(text));
  const number = () =>
    pick('', '-') +
    pick('0', `${1 + below(9)}${oneIn(2) ? '' : digits(pick(2, 20))}`) +
    pick('', `.${digits(pick(2, 22))}`) +
    pick('', '', `${pick('e', 'E')}${pick('', '+', '-')}${digits(pick(0, 1, 1, 4))}`);
  const time = () =>
    `${pick('2024', '1900', '2000', '0001', '9999', pair(100) + pair(100))}-${pick('02', pair(14))}-${pick('29', pair(33))}` +
    `${pick('T', 'T', 'T', 't')}${pair(25)}:${pair(61)}:${pair(61)}${pick('', '', `.${digits(11)}`)}` +
    pick('Z', 'Z', 'Z', 'z', `${pick('+', '-')}${pair(25)}:${pair(61)}`);
  const character = () => String.fromCodePoint(below(pick(0x80, 0x900, 0x10000, 0x110000)));
  const values = {
    int: () => (oneIn(4) ? number() : pick(...INTS.slice(0, oneIn(4) ? 11 : 6), '-0', '2.0')),
    double: () => (oneIn(2) ? number() : pick('0', '-0', '0.5', '1', '2.000', '-2.5', '1e-9')),
    decimal: () => (oneIn(4) ? number() : pick(...DECIMALS)),
    string: () =>
      quoted(
        oneIn(4)
          ? several(20, character).join('')
          : oneIn(40)
            ? 'x'.repeat(1015 + below(15))
            : pick(...WORDS),
        10,
      ),
    bool: () => pick('true', 'false'),
    timestamp: () => quoted(oneIn(2) ? time() : pick(...TIMES), 40),
    list: () => `[${space()}${several(2, () => anything() + space()).join(',')}]`,
    map: () =>
      `{${space()}${several(2, () => member(pick('i', 's', 'm', 'other'), anything())).join(',')}}`,
  };
  const anything = () => (oneIn(8) ? 'null' : pick(...Object.values(values))());
  const member = (key, value) =>
    `${space()}${quoted(key, 300)}${space()}:${space()}${value}${space()}`;

  function object(prefix) {
    const names = Object.keys(FIELDS).filter(
      (name) => name.includes('.') === (prefix !== '') && !oneIn(8),
    );
    if (oneIn(30)) names.push(pick(...Object.keys(FIELDS)));
    const members = names.map((name) => {
      const value = oneIn(20)
        ? anything()
        : name === 'm' && prefix === ''
          ? object('m.')
          : values[FIELDS[name]]();
      return member(name.replace(prefix, ''), respell(FIELDS[name], value));
    });
    members.splice(
      below(members.length + 1),
      0,
      member(pick('', 'ii', 'AKeyThatIsLongEXThanSixteenBytes'), anything()),
    );
    return `{${members.join(',')}}`;
  }

  function mutate(bytes) {
    const at = below(bytes.length + 1);
    const syntax = Buffer.from(pick(...'{}[]",:\\-+.eE0u \0\x1f\x7f'.split(''), 'null', '\\u12'));
    const raw = Buffer.from([
      pick(0xc0, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, below(256)),
      ...several(3, () => 0x80 + below(0x41)),
    ]);
    const rest = oneIn(10) ? bytes.length : at + below(3);
    return Buffer.concat([
      bytes.subarray(0, at),
      pick(syntax, syntax, raw, Buffer.alloc(0)),
      bytes.subarray(rest),
    ]);
  }

  return {
    number,
    object: () => object(''),
    mutate,
    record() {
      let value = Buffer.from(
        `${oneIn(50) ? '\0\0\0\0\x01' : space()}${oneIn(100) ? anything() : object('')}${space()}`,
      );
      while (oneIn(3)) value = mutate(value);
      return {
        value: oneIn(200) ? null : value,
        key: pick(null, ...WORDS),
        headers: pick({}, { h: 'team' }),
      };
    },
  };
}
