export interface SchemaSource {
  type: 'AVRO' | 'PROTOBUF' | 'JSON';
  /** An object stands for its JSON. Apicurio takes a JSON Schema only if it has `$schema`. */
  schema: string | object;
  /** For Protobuf's serializer, the full name of the message. The file's first by default. */
  message?: string;
  /**
   * The schemas that this one refers to, by Avro's full name, Protobuf's import path or JSON
   * Schema's `$ref`. That name is also each one's subject, unless it has another. Protobuf's
   * serializer always takes the name.
   */
  references?: Record<string, SchemaSource & { subject?: string }>;
}

export interface Registered {
  id: number;
  version: number;
}

/** A running registry, by Confluent's API. */
export class Registry {
  /** What `--schema-registry` takes. It has a path. */
  readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  /** Any answer but a success throws. */
  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const response = await fetch(this.url + path, {
      method,
      headers: { 'content-type': 'application/vnd.schemaregistry.v1+json' },
      body: JSON.stringify(body),
    });
    if (response.ok) return (await response.json()) as T;
    throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
  }

  /** Registers the schema's references, then the schema. Equal schemas share one id. */
  async register(subject: string, source: SchemaSource): Promise<Registered> {
    const references = [];
    for (const [name, referred] of Object.entries(source.references ?? {})) {
      const referredSubject = referred.subject ?? name;
      const { version } = await this.register(referredSubject, referred);
      references.push({ name, subject: referredSubject, version });
    }

    const schema =
      typeof source.schema === 'string' ? source.schema : JSON.stringify(source.schema);
    const body = { schemaType: source.type, schema, references };
    const path = `/subjects/${encodeURIComponent(subject)}`;
    const { id } = await this.call<Registered>('POST', `${path}/versions`, body);
    const { version } = await this.call<Registered>('POST', path, body);
    return { id, version };
  }
}

/** A payload behind Confluent's prefix. Protobuf's payload must begin with its message indexes. */
export function withSchemaId(id: number, payload: Uint8Array | string): Buffer {
  const prefix = Buffer.alloc(5);
  prefix.writeInt32BE(id, 1);
  return Buffer.concat([prefix, Buffer.from(payload)]);
}
