/** The proxy's client of the schema registry, with its metrics and log lines. */
import { qualifiedName, subjectsOf } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { REQUEST_RESULTS, SchemaRegistry, type RegistrySettings } from '@kafka-gatekeeper/serde';
import { ThrottledLog, type Logger } from '@kafka-gatekeeper/service';
import type { Metrics } from '../metrics/metrics.ts';

/** Makes no request, so the proxy starts while the registry is down. */
export function openSchemaRegistry(
  settings: RegistrySettings,
  metrics: Metrics,
  log: Logger,
): SchemaRegistry {
  const failures = new ThrottledLog(log);
  const requests = metrics.counter(
    'schema_registry_requests_total',
    'Requests to the schema registry.',
    'result',
  );
  for (const result of REQUEST_RESULTS) requests.inc({ result }, 0);
  const registry = new SchemaRegistry(settings, {
    onRequest(result, failure) {
      requests.inc({ result });
      if (failure) failures.write('warn', failure, 'a request to the registry failed', result);
    },
    onReachable(isReachable, cause) {
      if (isReachable) log.info('the schema registry answers again');
      else log.error({ cause }, 'cannot use the schema registry');
    },
  });
  metrics.gauge(
    'schema_registry_reachable',
    '0 if the latest requests to the schema registry failed.',
    () => Number(registry.status.isReachable),
  );
  metrics.gauge('cached_schemas', 'Schemas in memory.', () => registry.status.cachedSchemas);
  metrics.gauge(
    'cached_schema_bytes',
    'An estimate of the memory that schemas take.',
    () => registry.status.cachedBytes,
  );
  return registry;
}

/** Throws if a rule names a subject. With no registry, it could never check a record. */
export function refuseSubjects({ rules }: RuleSet): void {
  for (const { metadata, spec } of rules) {
    const subject = subjectsOf(spec)[0]?.subject;
    if (subject === undefined) continue;
    const rule = qualifiedName(metadata);
    throw new Error(`the rule ${rule} names the subject ${subject}, which needs --schema-registry`);
  }
}
