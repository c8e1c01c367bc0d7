import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { SchemaLookup } from '@kafka-gatekeeper/serde';
import type { ThrottledLog } from '@kafka-gatekeeper/service';
import type { AddressMap } from './addressing/address-map.ts';
import type { Directory } from './addressing/directory.ts';
import type { AuditTap } from './audit/tap.ts';
import type { Limits } from './config.ts';
import type { DeadLetterWriter } from './dead-letters/writer.ts';
import type { Extension } from './extension.ts';
import type { Metrics } from './metrics/metrics.ts';
import type { Peers } from './net/peers.ts';
import type { RetryFilter } from './produce/retry-filter.ts';
import type { Quarantine } from './quarantine/quarantine.ts';
import type { FrameMemory } from './relay/frame-memory.ts';

/** This replica's part of the gateway: what all the connections of one proxy process share. */
export interface Gateway {
  readonly limits: Limits;
  readonly log: ThrottledLog;
  readonly metrics: Metrics;
  readonly memory: FrameMemory;
  /** The addresses that clients may come from. Undefined allows every address. */
  readonly peers?: Peers;
  readonly addresses: AddressMap;
  readonly directory: Directory;
  readonly retries: RetryFilter;
  readonly deadLetters: DeadLetterWriter;
  readonly quarantine: Quarantine;
  /** The audit tap is also listed in `extensions`. */
  readonly audit: AuditTap;
  readonly extensions: readonly Extension[];
  /** The registry with which the rules were loaded. */
  readonly schemas?: SchemaLookup;
  readonly rules: () => RuleSet;
}
