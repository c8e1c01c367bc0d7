import { DEFAULT_GATEWAY, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { stringify } from 'yaml';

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
