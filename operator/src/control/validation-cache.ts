import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LAST_APPLIED_ANNOTATION } from '../kube/objects.ts';
import {
  belongsToGateway,
  validateResource,
  type LiveResource,
  type ResourceKind,
  type ResourceValidation,
} from '../plan/validation.ts';

export interface CachedResource {
  kind: ResourceKind;
  live: LiveResource;
  /** Set on first use, because validating compiles the rule, which is slow. */
  validation?: ResourceValidation;
}

/** Holds this gateway's GatekeeperRules and AuditPolicies, and validates each generation once. */
export class ValidationCache {
  readonly #gateway: string;
  readonly #entries = new Map<string, CachedResource>();

  constructor(gateway: string) {
    this.#gateway = gateway;
  }

  /**
   * Takes an informer event, and returns whether the gateway must be planned again. A change to the
   * status or the labels leaves the generation as it is, and so needs no new plan.
   */
  observe(kind: ResourceKind, key: string, live: LiveResource | undefined): boolean {
    if (!live || !belongsToGateway(this.#gateway, live)) return this.#entries.delete(key);
    const entry = this.#entries.get(key);
    if (entry && isSameVersion(entry.live, live)) {
      entry.live = live;
      return false;
    }
    this.#entries.set(key, { kind, live });
    return true;
  }

  get(key: string): CachedResource | undefined {
    return this.#entries.get(key);
  }

  async all(): Promise<ResourceValidation[]> {
    const pending = [...this.#entries.values()].filter(({ validation }) => !validation);
    for (const entry of pending) {
      validateOnce(entry);
      // A new leader compiles every rule in this loop, and must yield so that it can renew its
      // Lease.
      await yieldToEventLoop();
    }
    return [...this.#entries.values()].map(validateOnce);
  }
}

/** Adding or removing a null that kubectl drops changes only its last-applied copy. */
function isSameVersion({ metadata: a }: LiveResource, { metadata: b }: LiveResource): boolean {
  if (a.uid !== b.uid || a.generation !== b.generation) return false;
  return a.annotations?.[LAST_APPLIED_ANNOTATION] === b.annotations?.[LAST_APPLIED_ANNOTATION];
}

function validateOnce(entry: CachedResource): ResourceValidation {
  entry.validation ??= validateResource(entry.kind, entry.live);
  return entry.validation;
}
