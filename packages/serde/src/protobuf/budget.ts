import { SchemaError } from '../schema.ts';

const MAX_TYPES = 5000;
const MAX_NAME_LENGTH = 500;
const MAX_FIELDS = 2000;
/** protobufjs takes time for each pair of fields in a message, so all messages share one bound. */
const MAX_PAIRS = MAX_FIELDS ** 2 / 2;

/** Bounds the time and memory that the files of one schema take together. */
export class Budget {
  #types = 0;
  #pairs = 0;

  /** The name includes those of the messages around the type. */
  addType(name: string): void {
    if (name.length > MAX_NAME_LENGTH) {
      const start = name.slice(0, 40);
      throw new SchemaError(`the name ${start}… is longer than ${MAX_NAME_LENGTH} characters`);
    }
    if (++this.#types > MAX_TYPES) {
      throw new SchemaError(`it has more than ${MAX_TYPES} messages, enums and maps`);
    }
  }

  addField(messageName: string, fieldsBefore: number): void {
    this.#pairs += fieldsBefore;
    if (this.#pairs <= MAX_PAIRS) return;
    const limit = `${MAX_FIELDS} in one message, and fewer if several are wide`;
    throw new SchemaError(`${messageName} has too many fields: the limit is ${limit}`);
  }
}
