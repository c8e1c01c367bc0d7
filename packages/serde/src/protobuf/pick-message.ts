/** Picks the message of a schema that a record is. */
import { Malformed } from '../decoder.ts';
import type { OwnMessage } from './link.ts';
import type { MessageType } from './types.ts';

const MAX_LISTED = 10;
/** No printable character reads as an index this small. */
const MAX_SHOWN_INDEX = 15;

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
  if (type) return type;
  return new Malformed(`the schema has no message at the indexes [${pathText(messages, indexes)}]`);
}

/**
 * Where a producer left the indexes out, the record's contents are taken for them. So the text stops
 * at the first index that names nothing, and shows that one only if it is small.
 */
function pathText(messages: readonly OwnMessage[], indexes: readonly number[]): string {
  const wrong = indexes.findIndex(
    (_, at) => !follow(messages, indexes.slice(0, at + 1), spelledOutAt),
  );
  const shown = Math.abs(indexes[wrong]!) <= MAX_SHOWN_INDEX ? wrong + 1 : wrong;
  return [...indexes.slice(0, shown), ...(shown < indexes.length ? ['…'] : [])].join(', ');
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
