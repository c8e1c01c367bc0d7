/** A key or a header's value in an export: text under its name, or other bytes under `nameBase64`. */
import { isUtf8 } from 'node:buffer';
import { EditError, type Json } from '@kafka-gatekeeper/serde';
import type { Candidate } from '../replay/candidate.ts';

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

function fieldFor(name: string, bytes: Buffer | null): Record<string, string | null> {
  if (bytes === null || isText(bytes)) return { [name]: bytes?.toString() ?? null };
  return { [`${name}Base64`]: bytes.toString('base64') };
}

export function keyAndHeaders({ key, headers }: Candidate): object {
  return {
    ...fieldFor('key', key),
    headers: headers.map((header) => ({ key: header.key, ...fieldFor('value', header.value) })),
  };
}

/** Undefined if `fields` has neither form. */
export function bytesIn(
  fields: Map<string, Json>,
  name: string,
  base64Name = `${name}Base64`,
): Buffer | null | undefined {
  const text = fields.get(name);
  const base64 = fields.get(base64Name);
  if (base64 === undefined) {
    if (text === undefined || text === null) return text;
    if (typeof text !== 'string') throw new EditError(`${name} must be a string`);
    return Buffer.from(text);
  }
  if (text !== undefined) throw new EditError(`expected only one of ${name} and ${base64Name}`);
  const bytes = Buffer.from(typeof base64 === 'string' ? base64 : '', 'base64');
  if (bytes.toString('base64') !== base64) throw new EditError(`${base64Name} is not base64`);
  return bytes;
}

export function headersIn(list: Json): Candidate['headers'] {
  const wrong = new EditError('headers must be a list, such as [{"key":"tenant","value":"web"}]');
  if (!Array.isArray(list)) throw wrong;
  return list.map((header) => {
    if (!(header instanceof Map)) throw wrong;
    const key = header.get('key');
    const value = bytesIn(header, 'value');
    if (typeof key !== 'string' || value === undefined || header.size > 2) throw wrong;
    return { key, value };
  });
}
