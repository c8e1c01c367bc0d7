import { hasMonitors, type Resource } from '@kafka-gatekeeper/crds';
import type { V1Deployment } from '@kubernetes/client-node';
import type { OperatorConfig } from '../config/config.ts';
import { ADMIN_PORT, CONSOLE_PORT, objectName } from '../config/names.ts';
import type { SecretKey, ChartValues } from '../config/values.ts';
import type { DesiredObject } from '../kube/objects.ts';
import { baseContainer, httpProbe } from './container.ts';
import { renderDeployment } from './deployment.ts';
import { ContainerCommand } from './container-command.ts';

/** Where people reach the console, or the empty string if the values do not say. */
export function consoleUrl({ console: { enabled, url, ingress } }: ChartValues): string {
  if (!enabled) return '';
  if (url || !ingress.enabled) return url.replace(/\/+$/, '');
  return `${ingress.tlsSecretName ? 'https' : 'http'}://${ingress.host}`;
}

/** The auditor serves the console, audits the policies and runs the rules' monitors. */
export function needsAuditor(values: ChartValues, inForce: readonly Resource[]): boolean {
  const givesWork = (resource: Resource): boolean =>
    resource.kind === 'AuditPolicy' || hasMonitors(resource);
  return values.console.enabled || inForce.some(givesWork);
}

export function renderAuditorDeployment(config: OperatorConfig): DesiredObject<V1Deployment> {
  const { auditor } = config.values;
  const command = new ContainerCommand('auditor', config.name, config.values);
  if (auditor.credentials) command.credentials(auditor.credentials);
  command.option('listen', `0.0.0.0:${CONSOLE_PORT}`);
  command.option('admin-listen', `0.0.0.0:${ADMIN_PORT}`);
  command.secret('admin-token', orGenerated(config, auditor.adminTokenSecret, 'admin-token'));
  command.option('monitor-memory', String(auditor.monitorMemoryMiB ?? ''));
  addConsole(command, config);

  const base = baseContainer(config, 'auditor', ADMIN_PORT, auditor.resources);
  return renderDeployment(config, 'auditor', {
    replicas: auditor.replicas,
    container: {
      ...base,
      ...command.container(auditor.extraArgs),
      ports: [...base.ports!, { name: 'console', containerPort: CONSOLE_PORT }],
      readinessProbe: httpProbe('/readyz', ADMIN_PORT, 2, 5),
      // Liveness checks only the process. A restart would not fix an audit that is stuck on one
      // partition of the reports topic, and would interrupt the audit of the other partitions.
      livenessProbe: httpProbe('/healthz?only=process', ADMIN_PORT, 10, 6),
    },
    command,
    graceSeconds: 30,
    zonesRequired: false,
  });
}

/** Returns the Secret that the values name, or else the one that the chart generates. */
function orGenerated(config: OperatorConfig, { name, key }: SecretKey, suffix: string): SecretKey {
  return { name: name || objectName(config, suffix), key };
}

function addConsole(command: ContainerCommand, config: OperatorConfig): void {
  const { enabled, requireLogin, viewerTokenSecret, grafanaUrl, oidc } = config.values.console;
  command.flag('no-console', !enabled);
  command.toggle('require-login', requireLogin ?? true);
  command.secret('viewer-token', viewerTokenSecret);
  if (!enabled) return;
  command.option('public-url', consoleUrl(config.values));
  command.option('grafana-url', grafanaUrl);
  for (const { to, topics, ownOnly } of config.values.console.readRecords ?? []) {
    const flag = ownOnly ? 'read-own-records' : 'read-records';
    for (const topic of topics) command.option(flag, `${to}=${topic}`);
  }
  if (!oidc.issuer) return;
  command.option('oidc-issuer', oidc.issuer);
  command.option('oidc-client-id', oidc.clientId);
  command.secret('oidc-client-secret', oidc.clientSecret);
  command.option('oidc-groups-claim', oidc.groupsClaim);
  for (const scope of oidc.extraScopes) command.option('oidc-scope', scope);
  for (const group of oidc.adminGroups) command.option('oidc-admin-group', group);
  for (const group of oidc.viewerGroups) command.option('oidc-viewer-group', group);
  for (const domain of oidc.viewerDomains ?? []) command.option('oidc-viewer-domain', domain);
  for (const [owner, groups] of Object.entries(oidc.ownerGroups ?? {})) {
    for (const group of groups) command.option('owner-group', `${owner}=${group}`);
  }
  command.secret('session-secret', orGenerated(config, oidc.sessionSecret, 'session'));
}
