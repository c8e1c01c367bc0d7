import type { SchemaId } from './lookup.ts';

/** One thing to ask the registry: for an id's schema, or whether that is a version of a subject. */
export interface Question {
  readonly id: SchemaId;
  readonly subject: string | undefined;
  /** Equal for equal questions. */
  readonly key: string;
}

export function question(id: SchemaId, subject?: string): Question {
  return { id, subject, key: subject === undefined ? `${id}` : `${id} ${subject}` };
}
