/** The values of a sample, in one form for every record format. */
import {
  FieldTree,
  Malformed,
  PartDecoder,
  ROOT_SLOT,
  Unchecked,
  type RecordView,
  type SchemaLookup,
  type Shape,
} from '@kafka-gatekeeper/serde';
import type { SourceRecord } from '../source/source.ts';

/** A number as it was written, since `2.00` is no int, and a long id is no double. */
export class Digits {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Value = null | boolean | string | Digits | Value[] | { [key: string]: Value };

/** One value of one field. */
export interface Cell {
  /** The record's position in the sample. */
  readonly record: number;
  readonly value: Value;
  /** What the record's Avro or Protobuf schema says of the value. */
  readonly shape?: Shape;
}

export function isMap(value: Value): value is Record<string, Value> {
  const isObject = typeof value === 'object' && value !== null;
  return isObject && !Array.isArray(value) && !(value instanceof Digits);
}

function keepDigits(_: string, value: unknown, context?: { source?: string }): unknown {
  return typeof value === 'number' ? new Digits(context!.source!) : value;
}

/** Returns undefined for text that is not JSON. */
export function parseValue(text: string): Value | undefined {
  try {
    return JSON.parse(text, keepDigits) as Value;
  } catch {
    return undefined;
  }
}

/** Gives a cell for each record that decodes, and the reason why the first of the others does not. */
export async function decodeRecords(
  records: readonly SourceRecord[],
  registry: SchemaLookup | undefined,
): Promise<{ cells: Cell[]; firstFault?: string }> {
  const decoder = new PartDecoder('value', new FieldTree([], true), {}, registry);
  const shapesById = new Map<unknown, Shape[]>();

  function shapesOf(view: RecordView): Shape[] {
    const id = decoder.queryFor(view)!.id;
    const schema = registry!.schema(id);
    if (!shapesById.has(id) && 'recordType' in schema) {
      const types = (schema.messageNames ?? [undefined]).map((name) => schema.recordType(name));
      const shapes = types.flatMap((type) => (type instanceof Malformed ? [] : [type.shape()]));
      shapesById.set(id, shapes);
    }
    return shapesById.get(id) ?? [];
  }

  /** A Protobuf schema may have several messages. A record shows every field of its own. */
  function shapeOf(view: RecordView, value: Value): Shape | undefined {
    const keys = Object.keys(value ?? {}).join();
    if (view.valueType) return view.valueType.shape();
    return shapesOf(view).find(({ fields }) => fields && [...fields.keys()].join() === keys);
  }

  const cells: Cell[] = [];
  let firstFault: string | undefined;
  for (const [record, { view }] of records.entries()) {
    const query = decoder.queryFor(view);
    if (query) await registry!.prepare([query], 'command')?.();
    const decoded = decoder.decode(view)!;
    if (decoded instanceof Unchecked) throw new Error(`cannot read the records: ${decoded.cause}`);
    if (decoded instanceof Malformed) {
      firstFault ??= decoded.cause;
      continue;
    }
    const value = parseValue(decoded.text(ROOT_SLOT));
    if (value === undefined) continue;
    cells.push({ record, value, shape: decoded.isBinary ? shapeOf(view, value) : undefined });
  }
  return { cells, firstFault };
}
