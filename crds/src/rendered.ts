/** What the operator and the data plane tell each other: files one way, `/status` the other. */
import { z } from 'zod';
import { auditPolicy } from './audit-policy.ts';
import { API_VERSION } from './common.ts';
import { gatekeeperRule } from './gatekeeper-rule.ts';

export const RENDERED_FORMAT_VERSION = 1;

const envelope = {
  apiVersion: z.literal(API_VERSION),
  formatVersion: z.literal(RENDERED_FORMAT_VERSION),
};

export const resource = z.discriminatedUnion('kind', [gatekeeperRule, auditPolicy]);

/** A share of the resources. With no resources, it is an explicitly empty rule set. */
export const renderedShard = z.object({
  ...envelope,
  kind: z.literal('RenderedShard'),
  resources: z.array(resource),
});

/** Addressing that changes without a restart. It takes precedence over the proxy's flags. */
export const renderedGateway = z.object({
  ...envelope,
  kind: z.literal('RenderedGateway'),
  advertise: z.string().min(1).optional(),
  /** The ids that get a port, in port order. It only ever grows at its end. */
  brokerIds: z.array(z.int().min(0)),
  /** How many of those ports every replica and the Service have, and clients may be told of. */
  advertisedPorts: z.int().min(0).optional(),
});

/** Why a Quarantine rule refuses bad batches, as Reject does, on some of its topics. */
export const ruleNotice = z.object({
  namespace: z.string().optional(),
  name: z.string(),
  /** CompactedTopic, CleanupPolicyUnknown or QuarantineLogUnavailable. A newer proxy may have more. */
  reason: z.string(),
  /** A sentence that names the topics, and the cure if there is one. */
  message: z.string(),
});

/** The body of `GET /status` on the admin port. */
export const loadedStatus = z.object({
  revision: z.string(),
  resources: z.array(
    z.object({
      kind: z.string(),
      namespace: z.string().optional(),
      name: z.string(),
      uid: z.string().optional(),
      generation: z.int().optional(),
    }),
  ),
  /** Why the latest files are not in force. */
  reloadError: z.string().optional(),
  notices: z.array(ruleNotice).optional(),
  advertise: z.string().optional(),
  /** The ids whose ports are bound, in port order. */
  brokerIds: z.array(z.int()),
  advertisedPorts: z.int(),
  /** The ids that the cluster has, with a port or not. */
  discoveredBrokerIds: z.array(z.int()),
});

export type Resource = z.infer<typeof resource>;
export type RenderedShard = z.infer<typeof renderedShard>;
export type RenderedGateway = z.infer<typeof renderedGateway>;
export type LoadedStatus = z.infer<typeof loadedStatus>;
export type RuleNotice = z.infer<typeof ruleNotice>;
