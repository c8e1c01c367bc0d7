/** Makes up messages from Kafka's specs alone, so that they owe nothing to the codec's tables. */
import {
  elementType,
  type FieldSpec,
  type MessageSpec,
  propertyName,
  structFields,
  versionRange,
} from '../../../packages/wire/scripts/kafka-specs.ts';

/** Every field set; or with nulls where allowed, and no tagged fields; or with empty arrays. */
export type Shape = 'full' | 'nulls' | 'empty';

export function covers(versions: string | undefined, version: number): boolean {
  const [min, max] = versionRange(versions ?? 'none');
  return version >= min && version <= max;
}

export function sampleMessage(spec: MessageSpec, version: number, shape: Shape): object {
  // No two fields get the same value, so that two swapped fields show.
  let serial = 1;

  function primitive(field: FieldSpec): unknown {
    const n = ++serial;
    const sign = n % 2 ? 1 : -1;
    const values: Record<string, unknown> = {
      bool: String(field.default) !== 'true',
      int8: sign * (2 + (n % 120)),
      int16: sign * (300 + n),
      uint16: 40_000 + n,
      int32: sign * (70_000 + n),
      int64: BigInt(sign) * (2n ** 62n + BigInt(n)),
      // Some are long enough for a length of two varint bytes.
      string: `東京-${n}`.repeat(n % 3 ? 1 : 20),
      bytes: Buffer.alloc(n % 3 ? 3 : 200, n),
      records: Buffer.alloc(200, n),
      uuid: Buffer.alloc(16, n).toString('base64url'),
    };
    return values[elementType(field)];
  }

  function value(field: FieldSpec): unknown {
    if (shape === 'nulls' && covers(field.nullableVersions, version)) return null;
    const fields = structFields(spec, field);
    const element = (): unknown => (fields ? struct(fields) : primitive(field));
    if (!field.type.startsWith('[]')) return element();
    return shape === 'empty' ? [] : [element(), element()];
  }

  function struct(fields: FieldSpec[]): object {
    const present = fields
      .filter((field) => covers(field.versions, version))
      .filter((field) => shape === 'full' || !covers(field.taggedVersions, version));
    return Object.fromEntries(present.map((field) => [propertyName(field), value(field)]));
  }

  return struct(spec.fields);
}

const { rawJSON } = JSON as unknown as { rawJSON: (text: string) => unknown };

/** JSON as Kafka's converters read it. */
export function toKafkaJson(value: unknown): string {
  return JSON.stringify(value, function (this: Record<string, unknown>, key, converted: unknown) {
    const original = this[key];
    if (Buffer.isBuffer(original)) return original.toString('base64');
    return typeof original === 'bigint' ? rawJSON(String(original)) : converted;
  });
}
