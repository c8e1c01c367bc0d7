/** Reads a schema from a file, with the files that it refers to. */
import { readFile, stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { decodeText, throwUnreadable } from '@kafka-gatekeeper/rules';
import { MAX_SCHEMA_BYTES, type SchemaFormat } from '@kafka-gatekeeper/serde';

/** A file in UTF-16 takes twice the bytes of its schema. */
const MAX_FILE_BYTES = 2 * MAX_SCHEMA_BYTES;
const AVRO_ONLY_TYPES: unknown[] = ['record', 'error', 'enum', 'fixed', 'map'];

export async function readText(file: string): Promise<string> {
  const { size } = await stat(file).catch(throwUnreadable(file));
  if (size > MAX_FILE_BYTES) {
    throw new Error(`${file}: it takes ${size} bytes, and the limit is ${MAX_SCHEMA_BYTES}`);
  }
  const bytes = await readFile(file).catch(throwUnreadable(file));
  return decodeText(bytes, file)
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
}

/** Returns undefined if the text is not JSON. The schema's own parser then says what is wrong. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function looksLikeAvro(json: unknown): boolean {
  if (!isObject(json)) return Array.isArray(json);
  return (
    AVRO_ONLY_TYPES.includes(json.type) || (json.type === 'array' && looksLikeAvro(json.items))
  );
}

/** Goes by the text where that tells, since an Avro schema is often saved as `.json`. */
export function formatOf(text: string, file: string): SchemaFormat {
  const extension = extname(file).toLowerCase();
  const json = jsonOf(text);
  if (json === undefined && !/^\s*[{[]/.test(text)) {
    const isProtobuf = extension === '.proto' || /\bmessage\s+\w+\s*\{/.test(text);
    if (isProtobuf) return 'Protobuf';
  }
  if (isObject(json) && ('$schema' in json || json.type === 'object')) return 'JSON Schema';
  return looksLikeAvro(json) || extension === '.avsc' ? 'Avro' : 'JSON Schema';
}
