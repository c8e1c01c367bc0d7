import type { V1Deployment } from '@kubernetes/client-node';
import type { Config } from '../config/config.ts';
import { AUDITOR_PORT, nameOf } from '../config/names.ts';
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
  invocation.option('listen', `0.0.0.0:${AUDITOR_PORT}`);
  invocation.secret('admin-token', orGenerated(config, auditor.adminTokenSecret, 'admin-token'));
  addConsole(invocation, config);

  return renderDeployment(config, 'auditor', {
    replicas: auditor.replicas,
    container: {
      ...baseContainer(config, 'auditor', AUDITOR_PORT, auditor.resources),
      ...invocation.container(auditor.extraArgs),
      readinessProbe: probe('/readyz', AUDITOR_PORT, 2, 5),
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
  const { enabled, requireLogin, viewerTokenSecret, grafanaUrl, ingress, service, oidc } =
    config.values.console;
  const exposed = ingress.enabled || service.type !== 'ClusterIP';
  invocation.flag('no-console', !enabled);
  invocation.toggle('require-login', requireLogin ?? (exposed || oidc.issuer !== ''));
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
  invocation.secret('session-secret', orGenerated(config, oidc.sessionSecret, 'session'));
}
