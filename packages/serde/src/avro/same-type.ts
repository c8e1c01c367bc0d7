/** Whether two definitions of one name read bytes alike. */
import { isDeepStrictEqual } from 'node:util';
import type { AvroType, Field, NamedType } from './types.ts';

function areSame<T>(a: readonly T[], b: readonly T[], isSame: (a: T, b: T) => boolean): boolean {
  return a.length === b.length && a.every((item, index) => isSame(item, b[index]!));
}

function isSameField(a: Field, b: Field): boolean {
  return a.name === b.name && isSameType(a.type, b.type);
}

function isSameType(a: AvroType, b: AvroType): boolean {
  // A named type inside was compared when it was defined.
  if ('name' in a) return 'name' in b && a.name === b.name;
  if ('branches' in a) return 'branches' in b && areSame(a.branches, b.branches, isSameType);
  if ('items' in a) return b.kind === a.kind && isSameType(a.items, b.items);
  return b.kind === a.kind && isDeepStrictEqual(a.logical, b.logical);
}

export function isSameDefinition(a: NamedType, b: NamedType): boolean {
  if (a.kind === 'record' && b.kind === 'record') return areSame(a.fields, b.fields, isSameField);
  return isDeepStrictEqual(a, b);
}
