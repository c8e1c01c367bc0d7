/** Learns a GatekeeperRule from a source's records. */
import type { SchemaLookup } from '@kafka-gatekeeper/serde';
import type { Place, Source } from '../source/source.ts';

export interface SuggestOptions {
  readonly topic: string;
  readonly registry?: SchemaLookup;
  readonly signal?: AbortSignal;
}

/** A record of the sample that the suggested rule fails. */
export interface SetAside {
  readonly place: Place;
  /** It names fields, and never quotes the record. */
  readonly why: string;
}

export interface Suggestion {
  readonly yaml: string;
  readonly read: number;
  readonly sampled: number;
  readonly passed: number;
  readonly setAside: SetAside[];
}

export function suggestRule(source: Source, { topic }: SuggestOptions): Promise<Suggestion> {
  return Promise.reject(new Error(`cannot yet suggest a rule for ${topic} from ${source.name}`));
}
