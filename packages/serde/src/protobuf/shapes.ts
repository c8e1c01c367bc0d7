/** Says what a message holds, in a rule's terms. */
import type { Shape } from '../schema.ts';
import { isMap, type Field, type MessageType } from './types.ts';

export function shapeOf(root: MessageType): Shape {
  const fieldsByType = new Map<MessageType, Map<string, Shape>>();

  function messageShape(type: MessageType): Shape {
    if (type.wellKnown) return type.wellKnown.shape;
    if (!fieldsByType.has(type)) fieldsByType.set(type, new Map());
    return { types: ['map'], optional: false, fields: fieldsByType.get(type)! };
  }

  function valueShape({ scalar, message }: Field): Shape {
    return scalar?.shape ?? messageShape(message!);
  }

  function fieldShape(field: Field): Shape {
    if (isMap(field)) {
      return { types: ['map'], optional: false, otherFields: valueShape(field.message!.field(2)!) };
    }
    const shape = valueShape(field);
    if (field.isRepeated) return { types: ['list'], optional: false, items: shape };
    return field.hasPresence && !field.isRequired ? { ...shape, optional: true } : shape;
  }

  const shape = messageShape(root);
  // The loop also visits the types that it adds, so no chain of types is too long for the stack.
  for (const [type, fields] of fieldsByType) {
    for (const field of type.fields) fields.set(field.name, fieldShape(field));
  }
  return shape;
}
