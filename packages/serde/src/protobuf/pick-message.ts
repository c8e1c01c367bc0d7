/** Picks the message of a schema that a record is. */
import { Malformed } from '../decoder.ts';
import type { OwnMessage } from './link.ts';
import type { MessageType } from './types.ts';

const MAX_LISTED = 10;

/** Counts the messages that the schema spells out, as Confluent's Java deserializer does. */
function spelledOutAt(messages: readonly OwnMessage[], index: number): OwnMessage | undefined {
  let left = index;
  return messages.find((message) => !message.isImplied && left-- === 0);
}

/** Also counts the entry type of each `map<…>`, as a serializer does that has protoc's descriptor. */
function compiledAt(messages: readonly OwnMessage[], index: number): OwnMessage | undefined {
  return messages[index]?.isImplied ? undefined : messages[index];
}

function follow(
  messages: readonly OwnMessage[],
  indexes: readonly number[],
  messageAt: typeof compiledAt,
): MessageType | undefined {
  let message: OwnMessage | undefined;
  for (const index of indexes) {
    message = messageAt(message?.nested ?? messages, index);
    if (message === undefined) break;
  }
  return message?.type;
}

/**
 * The two ways to count differ only for text with a map above a nested message. Java's comes first,
 * because its consumers pick a type by the indexes, where most others are given their type.
 */
export function messageAtIndexes(
  messages: readonly OwnMessage[],
  indexes: readonly number[],
): MessageType | Malformed {
  const type = follow(messages, indexes, spelledOutAt) ?? follow(messages, indexes, compiledAt);
  return type ?? new Malformed(`the schema has no message at the indexes [${indexes.join(', ')}]`);
}

function allTypes(messages: readonly OwnMessage[]): MessageType[] {
  const declared = messages.filter(({ type }) => !type.isMapEntry);
  return declared.flatMap(({ type, nested }) => [type, ...allTypes(nested)]);
}

function lastPart(name: string): string {
  return name.slice(name.lastIndexOf('.') + 1).toLowerCase();
}

export function messageNamed(
  messages: readonly OwnMessage[],
  name: string,
): MessageType | Malformed {
  const types = allTypes(messages);
  const found = types.find(({ fullName }) => fullName === name.replace(/^\./, ''));
  if (found) return found;
  const cause = `the schema has no message ${name}`;
  const names = types.map(({ fullName }) => fullName);
  const similar = names.find((each) => lastPart(each) === lastPart(name));
  if (similar !== undefined) return new Malformed(`${cause}; did you mean ${similar}?`);
  const more = names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : '';
  return new Malformed(`${cause}; it has ${names.slice(0, MAX_LISTED).join(', ')}${more}`);
}
