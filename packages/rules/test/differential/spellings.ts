/** Adds envelopes, list items, keys and other spellings to the rules and records of generate.ts. */

export const LISTS = new Map([
  ['codes', new Set(['a', 'USD', 'é', '1', '-7', '9007199254740993'])],
]);

const EPOCHS = [
  '0',
  '-1',
  '19782',
  '1709164800',
  '1709164800001',
  '1709164800000001',
  '99999999999',
  '100000000000',
  '99999999998999',
  '1.5',
  '1709164800000000001',
];
const DATES = ['2024-02-29', '2023-02-29', '1970-01-01', '0001-01-01', '2024-02-2', '2024-02-29 '];

const DAY = 'self["u"]';
const EXPRESSIONS = [
  'self.s in lists.codes',
  'self.i in lists.codes || self.n in lists.codes',
  '!(self.text in lists.codes)',
  'self.s.isCurrency() || self.text.isCurrency()',
  'isNull(self.i) || isNull(self.m.free) || self.i > 0',
  `${DAY} >= date("2024-02-29")`,
  `${DAY} == self.t || self.t - ${DAY} > duration("1ns")`,
  `${DAY} + duration("1h") < timestamp("2024-02-29T01:00:00Z")`,
  'self.t == timestamp("2024-02-29T00:00:00.001Z") || self.t == timestamp("2024-02-29T00:00:00.000001Z")',
  'self.l.unique() && self.i > 0',
  'self.l.sum() > self.d',
  'size(self.m) > 1',
];

export function spellings({ pick, oneIn, several }) {
  const maybe = (odds, properties) => (oneIn(odds) ? properties : {});
  const wrapped = oneIn(3);

  const sqlTime = (json) =>
    json.replace('T', pick(' ', ' ', 'T')).replace(/Z"$/, pick('"', '"', 'Z"', '+01"', ' UTC"'));
  const timeValue = (json) =>
    pick(json, sqlTime(json), pick(...EPOCHS), `"${pick(...DATES, ...EPOCHS)}"`);

  function respell(type, json) {
    if (oneIn(25)) return 'null';
    if (type === 'timestamp') return timeValue(json);
    return type !== 'string' && oneIn(4) ? JSON.stringify(json) : json;
  }

  function timeSpelling(name) {
    if (name === 'u') {
      return { type: 'date', formats: pick(undefined, ['epochDays'], ['rfc3339', 'epochDays']) };
    }
    const format = () =>
      pick('rfc3339', 'sql', 'sql', 'epochSeconds', 'epochMillis', 'epochMicros', 'epochNanos');
    const formats = [format(), ...several(3, format)];
    const zone = formats.includes('sql')
      ? pick(undefined, undefined, 'UTC', 'Asia/Tokyo')
      : undefined;
    return {
      formats,
      zone,
      ...maybe(3, { formats: [...formats, 'epochMillis'], fromString: true }),
    };
  }

  function spelling({ name, type }) {
    if (type === 'timestamp') return timeSpelling(name);
    if (type === 'string') return maybe(4, { formats: ['currency', 'country'] });
    if (type === 'map') return { ...maybe(3, { fromString: true }), ...maybe(3, { closed: true }) };
    if (type === 'decimal' && oneIn(8)) return { formats: ['base64'], scale: 1 };
    return { fromString: !oneIn(3) };
  }

  const owner = () => ({
    ...pick(
      { keys: ['text', 'm.é', 'i'] },
      { key: 's' },
      { key: 'kafka.key.s' },
      { expression: 'self.s + "!"' },
      { header: 'h' },
    ),
    ...maybe(2, { ignoreCase: true }),
    ...maybe(2, { map: { a: 'USD', 1: 'one' } }),
    ...maybe(2, { default: 'ab' }),
  });

  const moreFields = () =>
    [
      pick({ name: 'l[]', type: 'decimal', rule: 'it >= 0' }, { name: 'l[].i', type: 'int' }),
      { name: 'kafka.key.i', type: 'int', rule: 'it > 0' },
      { name: 'flag.x', type: 'int' },
    ].flatMap((field) => (oneIn(3) ? [{ ...field, optional: !oneIn(3) }] : []));

  /** With a root, an expression's paths from `self` must go through it. */
  const rooted = (text) => (wrapped ? text.replaceAll('self', 'self.data') : text);

  const extend = (plain) => ({
    expression: () => rooted(oneIn(2) ? pick(...EXPRESSIONS) : plain.expression()),
    spec() {
      const spec = plain.spec();
      const fields = spec.fields.map((field) => ({
        ...field,
        ...spelling(field),
        ...maybe(3, { nullable: true }),
      }));
      const when = pick('self.b', 'self.i > 0', 'self.s != "a"', 'self.flag', 'has(kafka.key)');
      const chosen = owner();
      return {
        ...spec,
        root: wrapped ? 'data' : undefined,
        key: { format: 'json' },
        lists: { codes: { file: 'codes' } },
        owner: { ...chosen, expression: chosen.expression && rooted(chosen.expression) },
        fields: [...fields, ...moreFields()],
        ...maybe(2, { when: rooted(when) }),
        ...maybe(4, { closed: true }),
      };
    },
    record() {
      const whole = Buffer.from(
        wrapped ? `{"data":${oneIn(30) ? '7' : plain.object()}}` : plain.object(),
      );
      return {
        value: oneIn(100) ? null : oneIn(10) ? plain.mutate(whole) : whole,
        key: oneIn(8) ? pick(null, 'a', '7', '{"i":1,"i":1}') : `{"i":${pick(0, 1)},"s":"A"}`,
        headers: pick({}, { h: ' A' }),
      };
    },
  });
  return { respell, extend };
}
