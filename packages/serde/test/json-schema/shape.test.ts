import { expect, test } from 'vitest';
import { typeOf } from './checking.ts';

const shapeOf = (schema) => typeOf(schema).shape();

test.each([
  [{}, [], true],
  [{ type: 'number' }, ['double'], false],
  [{ type: ['integer', 'null'] }, ['int'], true],
  [{ type: 'number', allOf: [{ type: ['integer', 'string'] }] }, ['int'], false],
  [{ oneOf: [{ type: 'null' }, { type: 'string' }, { type: 'array' }] }, ['string', 'list'], true],
  [{ enum: [1, 2.5] }, ['double'], false],
  [{ $ref: '#' }, [], true],
])('%j has the types %j', (schema, types, optional) => {
  expect(shapeOf(schema)).toMatchObject({ types, optional });
});

test('a field is required only if every alternative requires it', () => {
  const branch = (kind, name) => ({
    type: 'object',
    properties: { kind: { const: kind }, [name]: { type: 'integer' } },
    required: ['kind', name],
  });
  const { fields } = shapeOf({ oneOf: [branch('card', 'digits'), branch('bank', 'iban')] });
  expect(fields.get('kind')).toMatchObject({ optional: false, symbols: ['card', 'bank'] });
  // The other alternative lets the field be anything.
  expect(fields.get('iban')).toMatchObject({ optional: true, types: [] });
});

test('a recursive schema gives a cycle, and only a map that describes other keys has them', () => {
  const properties = {
    children: { type: 'array', items: { $ref: '#' } },
    tags: { type: 'object', additionalProperties: { type: 'string' } },
  };
  const root = shapeOf({ type: 'object', properties, additionalProperties: false });
  expect(root.fields.get('children').items === root).toBe(true);
  expect(root.otherFields).toBeUndefined();
  expect(root.fields.get('tags').otherFields.types).toEqual(['string']);
});
