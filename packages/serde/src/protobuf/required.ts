/** Required fields are checked after the bytes, because a later part of a message may set them. */
import { Fault } from './fault.ts';
import { locateEntries, locateFields, type Spans } from './locate.ts';
import { isMap, type Field, type MessageType } from './types.ts';

function findInField(field: Field, bytes: Buffer, spans: Spans): Fault | undefined {
  const type = field.message!;
  if (!field.isRepeated) return findMissing(type, bytes, spans)?.inside(field.name);
  if (isMap(field)) {
    for (const value of locateEntries(type, bytes, spans).values()) {
      const fault = findMissing(type.field(2)!.message!, bytes, value);
      if (fault) return fault.inside('value').inside(field.name);
    }
    return undefined;
  }
  for (let at = 0; at < spans.length; at += 2) {
    const fault = findMissing(type, bytes, spans.slice(at, at + 2));
    if (fault) return fault.inside(field.name, at / 2);
  }
  return undefined;
}

export function findMissing(type: MessageType, bytes: Buffer, spans: Spans): Fault | undefined {
  if (!type.holdsRequired) return undefined;
  const located = locateFields(type, bytes, spans);
  const missing = type.requiredFields.find((field) => !located.has(field));
  if (missing) return new Fault('it lacks the required field %').inside(missing.name);
  for (const [field, fieldSpans] of located) {
    const fault = field.message?.holdsRequired && findInField(field, bytes, fieldSpans);
    if (fault) return fault;
  }
  return undefined;
}

/** Marks the types that `findMissing` must look into. */
export function markRequired(types: readonly MessageType[]): void {
  const links = types.flatMap((holder) =>
    holder.fields.map(({ message }) => ({ holder, message })),
  );
  const linksTo = Map.groupBy(links, ({ message }) => message);
  // A Set's iterator also visits what is added on the way.
  const marked = new Set(types.filter((type) => type.requiredFields.length > 0));
  for (const type of marked) {
    type.holdsRequired = true;
    for (const { holder } of linksTo.get(type) ?? []) marked.add(holder);
  }
}
