/** The names, labels and ports that the chart's templates and the operator agree on. */
import { GROUP } from '@kafka-gatekeeper/crds';
import type { Config } from './config.ts';

export type Component = 'proxy' | 'auditor' | 'operator' | 'sidecar' | 'rules';

export const GATEWAY_LABEL = `${GROUP}/gateway`;
export const COMPONENT_LABEL = `${GROUP}/component`;
/** On each pod that keeps the last good version of a resource that it cannot read. */
export const KEEPS_RULES_ANNOTATION = `${GROUP}/keeps-last-good-rules`;
/** On the proxies' Deployment: the `tenancy.observe` in force. The first release did not write it. */
export const OBSERVE_ANNOTATION = `${GROUP}/observe`;
export const SIDECAR_CONTAINER = 'kafka-gatekeeper';
/** Every component serves its metrics on a port of this name, so one scrape job finds them all. */
export const HTTP_PORT_NAME = 'gatekeeper-http';
/** Metrics, status and probes of proxies and auditors. No Service leads to it. */
export const ADMIN_PORT = 9464;
export const CONSOLE_PORT = 8080;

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
