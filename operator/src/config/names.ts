/** The names, labels and ports that the chart's templates and the operator agree on. */
import { GROUP } from '@kafka-gatekeeper/crds';
import type { OperatorConfig } from './config.ts';

export type Component = 'proxy' | 'auditor' | 'operator' | 'sidecar' | 'rules';

export const GATEWAY_LABEL = `${GROUP}/gateway`;
export const COMPONENT_LABEL = `${GROUP}/component`;
/**
 * Set on a pod whose process keeps the last good version of a rule or policy when it cannot parse a
 * newer one. Pods of version 0.1.0 cannot do so, and lack this annotation.
 */
export const KEEPS_RULES_ANNOTATION = `${GROUP}/keeps-last-good-rules`;
/**
 * Records on the proxy Deployment which value of `tenancy.observe` is in force, for the upgrade
 * check to compare with the new value. Version 0.1.0 does not write this annotation.
 */
export const OBSERVE_ANNOTATION = `${GROUP}/observe`;
export const SIDECAR_CONTAINER = 'kafka-gatekeeper';
/** Every component serves its metrics on a port of this name, so one scrape job finds them all. */
export const HTTP_PORT_NAME = 'gatekeeper-http';
/**
 * Where proxies and auditors serve metrics, `/status` and health probes. No Service exposes this
 * port.
 */
export const ADMIN_PORT = 9464;
export const CONSOLE_PORT = 8080;

export const objectName = (config: OperatorConfig, suffix: string): string =>
  `${config.name}-${suffix}`;

/**
 * The name for objects outside the Helm release's namespace, such as the webhook configuration. It
 * uses the gateway's name, which unlike the Helm release's is unique in the Kubernetes cluster.
 */
export const clusterScopedName = (config: OperatorConfig): string =>
  `kafka-gatekeeper-${config.values.gateway}`;

export function releaseLabels(config: OperatorConfig): Record<string, string> {
  return {
    'app.kubernetes.io/name': 'kafka-gatekeeper',
    'app.kubernetes.io/instance': config.release,
  };
}

export function selectorLabels(
  config: OperatorConfig,
  component: Component,
): Record<string, string> {
  return { ...releaseLabels(config), 'app.kubernetes.io/component': component };
}

export function gatewayLabels(
  config: OperatorConfig,
  component: Component,
): Record<string, string> {
  return { [GATEWAY_LABEL]: config.values.gateway, [COMPONENT_LABEL]: component };
}

export function labels(config: OperatorConfig, component: Component): Record<string, string> {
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
