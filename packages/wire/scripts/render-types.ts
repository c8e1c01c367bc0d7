import {
  elementType,
  propertyName,
  structFields,
  type FieldSpec,
  type MessageSpec,
} from './kafka-specs.ts';

const TYPES: Record<string, string> = {
  bool: 'boolean',
  int64: 'bigint',
  string: 'string',
  uuid: 'string',
  bytes: 'Buffer',
  records: 'Buffer',
};

export function renderTypes(spec: MessageSpec): string {
  return `export interface ${spec.name} extends Tagged ${renderStruct(spec, spec.fields, '')}\n\n`;
}

function renderStruct(spec: MessageSpec, fields: FieldSpec[], indent: string): string {
  const lines = fields.map((field) => {
    const children = structFields(spec, field);
    let type =
      children === undefined
        ? (TYPES[elementType(field)] ?? 'number')
        : `(Tagged & ${renderStruct(spec, children, `${indent}  `)})`;
    if (field.type.startsWith('[]')) type += '[]';
    if (field.nullableVersions !== undefined) type += ' | null';
    return `${indent}  ${propertyName(field)}${field.tag === undefined ? '' : '?'}: ${type};\n`;
  });
  return `{\n${lines.join('')}${indent}}`;
}
