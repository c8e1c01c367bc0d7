import type { V1Deployment } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { ADMIN_PORT, CONSOLE_PORT, nameOf } from '../config/names.ts';
import type { SecretKey, Values } from '../config/values.ts';
import type { Manifest } from '../kube/objects.ts';
import { baseContainer, probe } from './container.ts';
import { renderDeployment } from './deployment.ts';
import { Invocation } from './invocation.ts';

/** Where people reach the console, or the empty string if the values do not say. */
export function consoleUrl({ console: { enabled, url, ingress } }: Values): string {
  if (!enabled) return '';
  if (url || !ingress.enabled) return url.replace(/\/+$/, '');
  return `${ingress.tlsSecretName ? 'https' : 'http'}://${ingress.host}`;
}

export function renderAuditorDeployment(config: Config): Manifest<V1Deployment> {
  const { auditor } = config.values;
  const invocation = new Invocation('auditor', config.name, config.values);
  if (auditor.credentials) invocation.credentials(auditor.credentials);
  invocation.option('listen', `0.0.0.0:${CONSOLE_PORT}`);
  invocation.option('admin-listen', `0.0.0.0:${ADMIN_PORT}`);
  invocation.secret('admin-token', orGenerated(config, auditor.adminTokenSecret, 'admin-token'));
  addConsole(invocation, config);

  const base = baseContainer(config, 'auditor', ADMIN_PORT, auditor.resources);
  return renderDeployment(config, 'auditor', {
    replicas: auditor.replicas,
    container: {
      ...base,
      ...invocation.container(auditor.extraArgs),
      ports: [...base.ports!, { name: 'console', containerPort: CONSOLE_PORT }],
      readinessProbe: probe('/readyz', ADMIN_PORT, 2, 5),
      // A restart does not cure a stuck ledger, and would hold up the other report partitions.
      livenessProbe: probe('/healthz?only=process', ADMIN_PORT, 10, 6),
    },
    invocation,
    graceSeconds: 30,
    zonesRequired: false,
  });
}

/** Where the values name no Secret, the chart has made one. */
function orGenerated(config: Config, { name, key }: SecretKey, suffix: string): SecretKey {
  return { name: name || nameOf(config, suffix), key };
}

function addConsole(invocation: Invocation, config: Config): void {
  const { enabled, requireLogin, viewerTokenSecret, grafanaUrl, oidc } = config.values.console;
  invocation.flag('no-console', !enabled);
  invocation.toggle('require-login', requireLogin ?? true);
  invocation.secret('viewer-token', viewerTokenSecret);
  if (!enabled) return;
  invocation.option('public-url', consoleUrl(config.values));
  invocation.option('grafana-url', grafanaUrl);
  if (!oidc.issuer) return;
  invocation.option('oidc-issuer', oidc.issuer);
  invocation.option('oidc-client-id', oidc.clientId);
  invocation.secret('oidc-client-secret', oidc.clientSecret);
  invocation.option('oidc-groups-claim', oidc.groupsClaim);
  for (const scope of oidc.extraScopes) invocation.option('oidc-scope', scope);
  for (const group of oidc.adminGroups) invocation.option('oidc-admin-group', group);
  for (const group of oidc.viewerGroups) invocation.option('oidc-viewer-group', group);
  for (const domain of oidc.viewerDomains ?? []) invocation.option('oidc-viewer-domain', domain);
  for (const [owner, groups] of Object.entries(oidc.ownerGroups ?? {})) {
    for (const group of groups) invocation.option('owner-group', `${owner}=${group}`);
  }
  invocation.secret('session-secret', orGenerated(config, oidc.sessionSecret, 'session'));
}
