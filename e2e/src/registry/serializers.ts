/** Confluent's own serializers and deserializers, in a Python process. */
import { join } from 'node:path';
import { Child } from '../child.ts';
import { Driver } from '../clients/driver.ts';
import type { Delivery } from '../clients/protocol.ts';
import { installedPython } from '../install.ts';
import type { SchemaSource } from './registry.ts';

export interface Serialization {
  /** The registry's URL. The serializers register their schemas there. */
  registry: string;
  /** The subjects are `<topic>-value` and `<topic>-key`. */
  topic: string;
  value: SchemaSource;
  /** Without it, a row's key is plain text. */
  key?: SchemaSource;
  /** Names the schema by its GUID in a header, which needs a registry that has GUIDs. */
  idInHeader?: boolean;
}

/**
 * An object, or JSON text where a number must be exact. Times and dates are ISO text, bytes are
 * base64, and an Avro union's value is not wrapped. Protobuf takes its own JSON mapping.
 */
export type Json = object | string;

export interface BinaryRecord {
  key?: Buffer | null;
  value: Buffer | null;
  headers?: { key: string; value: Buffer | null }[];
  /** 0 by default. */
  partition?: number;
}

/** A key, a value or a header's value, in base64. */
type Bytes = string | null;
interface DriverRecord {
  key: Bytes;
  value: Bytes;
  headers: [string, Bytes][];
  partition?: number;
}

export function installSerializers(): Promise<string> {
  return installedPython(
    'python-serializers',
    join(import.meta.dirname, 'python/requirements.txt'),
  );
}

let driver: Driver | undefined;

function call<T>(op: string, fields: object): Promise<T> {
  driver ??= new Driver("Confluent's serializers", async (options) => {
    const program = join(import.meta.dirname, 'python/driver.py');
    return new Child(await installSerializers(), ['-B', program], options);
  });
  return driver.call(op, '', fields);
}

const jsonText = (json: Json): string => (typeof json === 'string' ? json : JSON.stringify(json));
const toBase64 = (bytes?: Buffer | null): Bytes => bytes?.toString('base64') ?? null;
const fromBase64 = (bytes: Bytes): Buffer | null =>
  bytes === null ? null : Buffer.from(bytes, 'base64');

function toDriver({ key, value, headers = [], partition = 0 }: BinaryRecord): DriverRecord {
  return {
    key: toBase64(key),
    value: toBase64(value),
    headers: headers.map((header) => [header.key, toBase64(header.value)]),
    partition,
  };
}

/** One record for each value. `keys`, if given, has one for each too. */
export async function serialize(
  serialization: Serialization,
  values: Json[],
  keys: Json[] = [],
): Promise<BinaryRecord[]> {
  const fields = { ...serialization, values: values.map(jsonText), keys: keys.map(jsonText) };
  const records = await call<DriverRecord[]>('serialize', fields);
  return records.map(({ key, value, headers }) => ({
    key: fromBase64(key),
    value: fromBase64(value),
    headers: headers.map(([name, bytes]) => ({ key: name, value: fromBase64(bytes) })),
  }));
}

/** What a consumer gets, as JSON. Decimals are text. */
export function deserialize(
  serialization: Serialization,
  records: BinaryRecord[],
): Promise<{ key: unknown; value: unknown }[]> {
  return call('deserialize', { ...serialization, records: records.map(toDriver) });
}

/**
 * Sends the records with a new, idempotent librdkafka producer, in as few batches as it can.
 * Resolves when each has a result. `properties` are librdkafka's.
 */
export function produceBinary(
  bootstrap: string,
  topic: string,
  records: BinaryRecord[],
  properties: Record<string, string> = {},
): Promise<Delivery[]> {
  return call('produce', { bootstrap, topic, properties, records: records.map(toDriver) });
}
