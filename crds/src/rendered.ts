/**
 * The formats between the operator and the proxies and auditors. The operator renders files into
 * ConfigMaps, and each pod reports at `GET /status` what it has loaded from them.
 */
import { z } from 'zod';
import { auditPolicy } from './audit-policy.ts';
import { API_VERSION } from './common.ts';
import { gatekeeperRule } from './gatekeeper-rule.ts';

export const RENDERED_FORMAT_VERSION = 1;

const envelope = {
  apiVersion: z.literal(API_VERSION),
  formatVersion: z.literal(RENDERED_FORMAT_VERSION),
};

/**
 * Where the pods have a folder of list files for each namespace, relative to the folder of their
 * rendered files.
 */
export const LIST_VOLUMES_FOLDER = '../lists';

export const renderedRule = gatekeeperRule.extend({
  /** The entries that the operator has read for each `configMap` list, by the list's name. */
  listEntries: z.record(z.string(), z.array(z.string())).optional(),
});

export const resource = z.discriminatedUnion('kind', [renderedRule, auditPolicy]);

/**
 * The file in one of the ConfigMaps, called shards, that hold the rules and policies. An empty
 * `resources` says that the shard has none, whereas a missing file says nothing.
 */
export const renderedShard = z.object({
  ...envelope,
  kind: z.literal('RenderedShard'),
  resources: z.array(resource),
});

/**
 * The file that tells a proxy which host and ports to advertise to Kafka clients. A proxy applies a
 * change without a restart, and the file takes precedence over its flags.
 */
export const renderedGateway = z.object({
  ...envelope,
  kind: z.literal('RenderedGateway'),
  advertise: z.string().min(1).optional(),
  /**
   * The broker ids that get a port, in port order. Ids are only appended, so no broker's port ever
   * changes.
   */
  brokerIds: z.array(z.int().min(0)),
  /**
   * How many of the broker ports are open on every proxy and on the Service, and so may be
   * advertised.
   */
  advertisedPorts: z.int().min(0).optional(),
});

/** Why a Quarantine rule refuses bad batches, as Reject does, on some of its topics. */
export const ruleNotice = z.object({
  namespace: z.string().optional(),
  name: z.string(),
  /**
   * CompactedTopic, CleanupPolicyUnknown or QuarantineLogUnavailable. Newer proxies may add more.
   */
  reason: z.string(),
  /** A sentence that names the affected topics, and the fix if there is one. */
  message: z.string(),
});

/** How a rule compares with its schemas. A proxy lists no rule that it has found to fit them. */
export const schemaReport = z.object({
  namespace: z.string().optional(),
  name: z.string(),
  /**
   * Mismatch, Pending, or RegistryUnavailable if the registry has never answered for this rule.
   * Newer proxies may add more.
   */
  state: z.string(),
  /** For a Mismatch, the number of problems. */
  count: z.int().optional(),
  /** The first few problems, each with its place in the rule. */
  problems: z.array(z.string()).optional(),
});

/** The body of `GET /status` on a proxy's admin port. */
export const loadedStatus = z.object({
  revision: z.string(),
  resources: z.array(
    z.object({
      kind: z.string(),
      namespace: z.string().optional(),
      name: z.string(),
      uid: z.string().optional(),
      generation: z.int().optional(),
      listEdition: z.int().optional(),
    }),
  ),
  /** Why the proxy could not load its latest files, if it could not. */
  reloadError: z.string().optional(),
  notices: z.array(ruleNotice).optional(),
  schemaReports: z.array(schemaReport).optional(),
  advertise: z.string().optional(),
  /** The ids of the brokers on whose ports the proxy listens, in port order. */
  brokerIds: z.array(z.int()),
  advertisedPorts: z.int(),
  /**
   * The ids of all brokers that the proxy has seen in the Kafka cluster, whether or not they have a
   * port.
   */
  discoveredBrokerIds: z.array(z.int()),
});

export type Resource = z.infer<typeof resource>;
export type RenderedRule = z.infer<typeof renderedRule>;
export type RenderedShard = z.infer<typeof renderedShard>;
export type RenderedGateway = z.infer<typeof renderedGateway>;
export type LoadedStatus = z.infer<typeof loadedStatus>;
export type RuleNotice = z.infer<typeof ruleNotice>;
export type SchemaReport = z.infer<typeof schemaReport>;
