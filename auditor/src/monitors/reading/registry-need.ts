/**
 * Tells whether a topic needs a schema registry that the auditor was not given. That is so only while
 * none of its records has decoded, so stray Avro records do not stop the monitors of a JSON topic.
 */

export const NO_REGISTRY =
  'The records look like Avro or Protobuf from a schema registry. To read them, give the auditor --schema-registry.';

export class RegistryNeed {
  #hasFramedRecord = false;
  #hasDecodedRecord = false;

  get isNeeded(): boolean {
    return this.#hasFramedRecord && !this.#hasDecodedRecord;
  }

  noteFramed(): void {
    this.#hasFramedRecord = true;
  }

  noteDecoded(): void {
    this.#hasDecodedRecord = true;
  }
}
