import { WireError } from '../errors.ts';
import { compile, type Codec } from './compile.ts';
import type { Draft, Layout } from './layout.ts';
import { Reader } from './reader.ts';
import { Writer } from './writer.ts';

/** The body of an API's request or response. Decoded byte fields share the input's memory. */
export class Message<T> {
  readonly #name: string;
  readonly #layouts: readonly Layout[];
  readonly #codecs: Codec[] = [];

  constructor(name: string, layouts: readonly Layout[]) {
    this.#name = name;
    this.#layouts = layouts;
  }

  /** Decodes a body. Trailing bytes are ignored, as they are by brokers and clients. */
  decode(body: Buffer, version: number): T {
    return this.read(new Reader(body), version);
  }

  encode(value: Draft<T> | T, version: number): Buffer {
    return this.write(new Writer(), value, version).finish();
  }

  read(reader: Reader, version: number): T {
    const codec = this.#codec(version);
    try {
      return codec.read(reader) as T;
    } catch (error) {
      if (!(error instanceof WireError)) throw error;
      throw new WireError(`${this.#name} v${version}: ${error.message}`);
    }
  }

  write(writer: Writer, value: Draft<T> | T, version: number): Writer {
    this.#codec(version).write(writer, value);
    return writer;
  }

  #codec(version: number): Codec {
    return (this.#codecs[version] ??= compile(this.#layout(version), version));
  }

  #layout(version: number): Layout {
    const layout = this.#layouts.find(({ min, max }) => version >= min && version <= max);
    if (layout === undefined) throw new WireError(`${this.#name} v${version} is not known`);
    return layout;
  }
}

export interface Api<Request = unknown, Response = unknown> {
  readonly key: number;
  readonly name: string;
  readonly minVersion: number;
  readonly maxVersion: number;
  readonly flexibleFrom: number;
  readonly request: Message<Request>;
  readonly response: Message<Response>;
}

/** An API's key, name and versions, for code that does not decode its messages. */
export type ApiInfo = Omit<Api, 'request' | 'response'>;

interface ApiTable {
  key: number;
  name: string;
  request: Layout[];
  response: Layout[];
}

export function defineApi<Request, Response>(table: ApiTable): Api<Request, Response> {
  const newest = table.request.at(-1)!;
  return {
    key: table.key,
    name: table.name,
    minVersion: table.request[0]!.min,
    maxVersion: newest.max,
    flexibleFrom: newest.flexibleFrom,
    request: new Message(`${table.name} request`, table.request),
    response: new Message(`${table.name} response`, table.response),
  };
}
