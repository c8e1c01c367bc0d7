/** The names, labels and ports that the chart's templates and the operator agree on. */
import { GROUP } from '@kafka-gatekeeper/crds';
import type { Config } from './config.ts';

export type Component = 'proxy' | 'auditor' | 'operator' | 'sidecar' | 'rules';

export const GATEWAY_LABEL = `${GROUP}/gateway`;
export const COMPONENT_LABEL = `${GROUP}/component`;
export const SIDECAR_CONTAINER = 'kafka-gatekeeper';
/** Every component serves its metrics on a port of this name, so one scrape job finds them all. */
export const HTTP_PORT_NAME = 'gatekeeper-http';
export const PROXY_ADMIN_PORT = 9464;
export const AUDITOR_PORT = 8080;

export const nameOf = (config: Config, suffix: string): string => `${config.name}-${suffix}`;

/** For what lives outside the release's namespace, where only the gateway's name is unique. */
export const clusterName = (config: Config): string => `kafka-gatekeeper-${config.values.gateway}`;

export function releaseLabels(config: Config): Record<string, string> {
  return {
    'app.kubernetes.io/name': 'kafka-gatekeeper',
    'app.kubernetes.io/instance': config.release,
  };
}

export function selectorLabels(config: Config, component: Component): Record<string, string> {
  return { ...releaseLabels(config), 'app.kubernetes.io/component': component };
}

export function gatewayLabels(config: Config, component: Component): Record<string, string> {
  return { [GATEWAY_LABEL]: config.values.gateway, [COMPONENT_LABEL]: component };
}

export function labels(config: Config, component: Component): Record<string, string> {
  return {
    ...selectorLabels(config, component),
    ...gatewayLabels(config, component),
    'app.kubernetes.io/managed-by': 'kafka-gatekeeper-operator',
  };
}

export function labelSelector(wanted: Record<string, string>): string {
  return Object.entries(wanted)
    .map(([name, value]) => `${name}=${value}`)
    .join(',');
}
