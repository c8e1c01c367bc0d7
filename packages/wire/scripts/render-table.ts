import {
  elementType,
  OPEN_ENDED,
  propertyName,
  structFields,
  versionRange,
  type FieldSpec,
  type MessageSpec,
} from './kafka-specs.ts';

/** One `Layout` literal, for the versions from `min` to `max`. */
export function renderTable(spec: MessageSpec, min: number, max: number): string {
  const [flexibleFrom] = versionRange(spec.flexibleVersions);
  const fields = renderFields(spec, spec.fields, '      ');
  return `    { min: ${min}, max: ${max}, flexibleFrom: ${flexibleFrom}, fields: [\n${fields}    ] },\n`;
}

function renderFields(spec: MessageSpec, fields: FieldSpec[], indent: string): string {
  return fields.map((field) => `${indent}{ ${renderField(spec, field, indent)} },\n`).join('');
}

function renderField(spec: MessageSpec, field: FieldSpec, indent: string): string {
  const [from, to] = versionRange(field.versions);
  const children = structFields(spec, field);
  const parts = [`name: '${propertyName(field)}'`];
  if (from > 0) parts.push(`from: ${from}`);
  if (to < OPEN_ENDED) parts.push(`to: ${to}`);
  if (field.type.startsWith('[]')) parts.push('array: true');
  if (field.nullableVersions !== undefined) {
    parts.push(`nullable: [${versionRange(field.nullableVersions).join(', ')}]`);
  }
  if (field.tag !== undefined) parts.push(`tag: ${field.tag}`);
  if (field.default !== undefined && field.default !== '') {
    parts.push(`default: ${renderDefault(field)}`);
  }
  parts.push(
    children === undefined
      ? `type: '${elementType(field).replace('records', 'bytes')}'`
      : `type: [\n${renderFields(spec, children, `${indent}  `)}${indent}]`,
  );
  return parts.join(', ');
}

function renderDefault(field: FieldSpec): string {
  const text = String(field.default);
  if (text === 'null') return text;
  if (field.type === 'string') return JSON.stringify(text);
  return field.type === 'int64' ? `${text}n` : text;
}
