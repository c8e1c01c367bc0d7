import { parseSchema } from '../../src/index.ts';

export const DRAFTS = {
  '4': 'http://json-schema.org/draft-04/schema#',
  '7': 'http://json-schema.org/draft-07/schema#',
  '2019-09': 'https://json-schema.org/draft/2019-09/schema',
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
};

export const textOf = (json) => (typeof json === 'string' ? json : JSON.stringify(json));
export const listOf = (length, make) => Array.from({ length }, (_, index) => make(index));
export const mapOf = (length, make) => Object.fromEntries(listOf(length, make));

export function typeOf(schema, referenced = {}) {
  const references = Object.entries(referenced).map(([name, json]) => ({
    name,
    text: textOf(json),
  }));
  return parseSchema({ format: 'JSON Schema', text: textOf(schema), references }).recordType();
}

/** A function from a record, or its text, to its fault. Other bytes surround the record. */
export function checker(schema, referenced) {
  const type = typeOf(schema, referenced);
  return (record) => {
    const bytes = Buffer.from(`"1${textOf(record)}1"`);
    return type.findFault(bytes, 2, bytes.length - 2);
  };
}

export const fits = (schema, record) => checker(schema)(record) === undefined;
