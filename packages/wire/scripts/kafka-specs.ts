import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';

export interface FieldSpec {
  name: string;
  type: string;
  versions: string;
  nullableVersions?: string;
  taggedVersions?: string;
  tag?: number | string;
  default?: string | number | boolean;
  fields?: FieldSpec[];
}

export interface MessageSpec {
  name: string;
  type: string;
  apiKey: number;
  validVersions: string;
  flexibleVersions: string;
  fields: FieldSpec[];
  commonStructs?: { name: string; fields: FieldSpec[] }[];
}

export const OPEN_ENDED = 0x7fff;

export function readSpecs(jar: string): Map<string, MessageSpec> {
  const files = unzipSync(readFileSync(jar), {
    filter: ({ name }) => /^common\/message\/\w+\.json$/.test(name),
  });
  const specs = Object.values(files).map(
    (bytes) => JSON.parse(strFromU8(bytes).replace(/^\s*\/\/.*$/gm, '')) as MessageSpec,
  );
  return new Map(specs.map((spec) => [spec.name, spec]));
}

/** Parses the versions of a Kafka spec, such as "3", "3-12", "3+" or "none", to first and last. */
export function versionRange(text: string): [number, number] {
  if (text === 'none') return [OPEN_ENDED, OPEN_ENDED];
  const [min, max] = text.split('-').map((part) => Number.parseInt(part)) as [number, number?];
  return [min, text.endsWith('+') ? OPEN_ENDED : (max ?? min)];
}

export function elementType(field: FieldSpec): string {
  return field.type.replace('[]', '');
}

/** The fields of a struct, declared in place or in `commonStructs`. Undefined for other types. */
export function structFields(spec: MessageSpec, field: FieldSpec): FieldSpec[] | undefined {
  return field.fields ?? spec.commonStructs?.find((s) => s.name === elementType(field))?.fields;
}

export function propertyName({ name }: FieldSpec): string {
  return name.charAt(0).toLowerCase() + name.slice(1);
}
