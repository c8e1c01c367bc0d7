import { DEFAULT_GATEWAY, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import { stringify } from 'yaml';

/** Whether a field is a `decimal`, a type that only rules imported from Ctrip's format can have. */
const isDecimal = ({ type }: { type: string }): boolean => type === 'decimal';
const DECIMAL_NOTE =
  "# Ctrip's exact decimals are doubles here. Compare their sums with a tolerance: math.abs(a + b - c) < 1e-9\n";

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
            type: isDecimal(field) ? 'double' : field.type,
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
  const yaml = stringify(resource, { lineWidth: 0, version: '1.1', aliasDuplicateObjects: false });
  return fields.some(isDecimal) ? DECIMAL_NOTE + yaml : yaml;
}
