import { readFileSync } from 'node:fs';
import { createLogger } from '@kafka-gatekeeper/service';
import { parse } from 'yaml';
import type { OperatorConfig } from '../src/config/config.ts';
import { chartValues } from '../src/config/values.ts';
import { validateResource, type LiveResource } from '../src/plan/validation.ts';

export const silent = createLogger('silent');

export const readChartFile = (path: string) =>
  readFileSync(new URL(`../../charts/kafka-gatekeeper/${path}`, import.meta.url), 'utf8');

const DEFAULTS = parse(readChartFile('values.yaml'));

function merged(base: any, changes: any): any {
  if (typeof changes !== 'object' || Array.isArray(changes) || !changes || !base) return changes;
  const keys = Object.keys(changes);
  return {
    ...base,
    ...Object.fromEntries(keys.map((key) => [key, merged(base[key], changes[key])])),
  };
}

/** The chart's defaults, with some values changed. */
export function configWith(values: object = {}): OperatorConfig {
  const required = merged(DEFAULTS, { kafka: { bootstrapServers: 'kafka:9092' } });
  return {
    formatVersion: 1,
    name: 'gk',
    namespace: 'home',
    release: 'gk',
    image: 'image:1',
    clusterRanges: [],
    values: chartValues.parse(merged(required, values)),
  };
}

/** `id` is `namespace/name`. */
export function live(id: string, spec: object, metadata: object = {}): LiveResource {
  const [namespace, name] = id.split('/') as [string, string];
  const identity = { uid: `uid-${id}`, generation: 1, creationTimestamp: '2026-01-01T00:00:00Z' };
  return { metadata: { namespace, name, ...identity, ...metadata }, spec };
}

export function submit(id: string, spec: object, metadata: object = {}) {
  return validateResource('GatekeeperRule', live(id, { topics: ['t'], ...spec }, metadata));
}

/** A rule spec whose JSON takes about `kib` KiB. */
export function bulky(kib: number) {
  const rule = `'${'x'.repeat(4040)}' != ''`;
  return {
    checks: Array.from({ length: Math.ceil(kib / 4) }, (_, i) => ({ name: `c${i}`, rule })),
  };
}
