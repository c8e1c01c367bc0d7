/** Reads and writes Kafka's request and response frames: a four-byte size, a header and a body. */
import type { Api, ApiInfo, Message } from './api.ts';
import type { Draft } from './layout.ts';
import { Reader } from './reader.ts';
import { Writer } from './writer.ts';

const API_VERSIONS_KEY = 18;

export interface RequestHeader {
  readonly apiKey: number;
  readonly version: number;
  readonly correlationId: number;
  readonly clientId: string | null;
  /** Where the body starts in the frame. */
  readonly bodyStart: number;
}

export function readRequestHeader(frame: Buffer, api: ApiInfo): RequestHeader {
  const reader = new Reader(frame, 4);
  const apiKey = reader.int16();
  const version = reader.int16();
  const correlationId = reader.int32();
  // The client id is never a compact string, so that an old broker can read a new client's header.
  const clientId = reader.string(false);
  if (version >= api.flexibleFrom) reader.skipTags();
  return { apiKey, version, correlationId, clientId, bodyStart: reader.position };
}

function responseHeaderHasTags(api: ApiInfo, version: number): boolean {
  // The ApiVersions response has no header tags: a client reads it before it knows any version.
  return version >= api.flexibleFrom && api.key !== API_VERSIONS_KEY;
}

export function responseBodyStart(frame: Buffer, api: ApiInfo, version: number): number {
  const reader = new Reader(frame, 4);
  reader.skip(4);
  if (responseHeaderHasTags(api, version)) reader.skipTags();
  return reader.position;
}

export function encodeRequest<Request>(
  api: Api<Request, unknown>,
  header: Omit<RequestHeader, 'apiKey' | 'bodyStart'>,
  body: Draft<Request>,
): Buffer {
  const { version, correlationId, clientId } = header;
  const writer = new Writer().int32(0).int16(api.key).int16(version).int32(correlationId);
  writer.string(clientId, false);
  if (version >= api.flexibleFrom) writer.uvarint(0);
  return withSize(api.request.write(writer, body, version));
}

export function encodeResponse<Response>(
  api: Api<unknown, Response>,
  { version, correlationId }: { version: number; correlationId: number },
  body: Draft<Response>,
): Buffer {
  const writer = new Writer().int32(0).int32(correlationId);
  if (responseHeaderHasTags(api, version)) writer.uvarint(0);
  return withSize(api.response.write(writer, body, version));
}

export function decodeResponse<Response>(
  api: Api<unknown, Response>,
  version: number,
  frame: Buffer,
): Response {
  return api.response.read(new Reader(frame, responseBodyStart(frame, api, version)), version);
}

/** A new frame with the header of `frame`, byte for byte, and another body. */
export function replaceBody<T>(
  frame: Buffer,
  bodyStart: number,
  message: Message<T>,
  version: number,
  body: T,
): Buffer {
  const writer = new Writer(frame.length + 1024).raw(frame.subarray(0, bodyStart));
  return withSize(message.write(writer, body, version));
}

function withSize(writer: Writer): Buffer {
  const frame = writer.finish();
  frame.writeInt32BE(frame.length - 4);
  return frame;
}
