import { DEFAULT_GATEWAY, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { isMap, parse, parseAllDocuments, stringify, visit, type Document } from 'yaml';

/** Writes a rule as YAML, without default values and without the metadata that Kubernetes adds. */
export function manifestOf({ apiVersion, kind, metadata, spec }: GatekeeperRule): string {
  const { name, namespace, labels, annotations } = metadata;
  const { gateway, tombstones, fields, checks, ...rest } = spec;
  const written = {
    gateway: gateway === DEFAULT_GATEWAY ? undefined : gateway,
    ...rest,
    tombstones: tombstones === 'Allow' ? undefined : tombstones,
    fields:
      fields.length > 0
        ? fields.map((field) => ({
            ...field,
            optional: field.optional || undefined,
          }))
        : undefined,
    checks: checks.length > 0 ? checks : undefined,
  };
  const resource = {
    apiVersion,
    kind,
    metadata: { name, namespace, labels, annotations },
    spec: written,
  };
  // kubectl reads YAML 1.1, where a field named "on" or "y" needs quotes.
  return stringify(resource, { lineWidth: 0, version: '1.1', aliasDuplicateObjects: false });
}

/** Respells the bare words that kubectl would read differently, such as `on`, and nothing else. */
function respelled(text: string, documents: readonly Document[]): string {
  let written = '';
  let position = 0;
  for (const document of documents) {
    visit(document, {
      Scalar(_, { type, source = '', value, range, tag }) {
        if (type !== 'PLAIN' || tag || !/^\w[\w.:+-]*$|^[+-][\d.][\w.:]*$/.test(source)) return;
        if (parse(source, { version: '1.1' }) === value) return;
        written += text.slice(position, range![0]) + JSON.stringify(value);
        position = range![1];
      },
    });
  }
  return written + text.slice(position);
}

/** The pasted text, with its comments and other resources. Only rules in JSON, or in Ctrip's format, are rewritten. */
export function yamlToApply(pasted: string, rules: readonly GatekeeperRule[]): string {
  const text = pasted.replace(/^\uFEFF/gm, '').replace(/\r\n?/g, '\n');
  const documents = [...parseAllDocuments(text)].filter(({ contents }) => isMap(contents));
  const isManifest = ({ contents }: Document): boolean =>
    isMap(contents) && !contents.flow && contents.has('kind');
  if (documents.length > 0 && documents.every(isManifest)) return respelled(text, documents);
  const others = documents.filter(
    (it) => it.errors.length === 0 && it.has('kind') && it.get('kind') !== 'GatekeeperRule',
  );
  const written = others.map((document) => document.toString({ directives: false }));
  return [...rules.map(manifestOf), ...written].join('---\n');
}
