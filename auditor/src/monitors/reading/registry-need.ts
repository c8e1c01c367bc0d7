/**
 * Tells whether a topic needs a schema registry that the auditor was not given. A stray record that
 * only starts like Avro must not stop the monitors of a JSON topic, so it goes by their share.
 */

/** One record that needs a registry outweighs this many that do not. */
const WEIGHT = 20;
const THRESHOLD = 2 * WEIGHT;
const HIGHEST = THRESHOLD + 5 * WEIGHT;

export const NO_REGISTRY =
  'The records look like Avro or Protobuf from a schema registry. To read them, give the auditor --schema-registry.';

export class RegistryNeed {
  /** It starts at the threshold, so that the first record of an Avro topic is enough. */
  #score = THRESHOLD;

  get isNeeded(): boolean {
    return this.#score > THRESHOLD;
  }

  note(needsRegistry: boolean): void {
    if (needsRegistry) this.#score = Math.min(this.#score + WEIGHT, HIGHEST);
    else if (this.#score > 0) this.#score--;
  }
}
