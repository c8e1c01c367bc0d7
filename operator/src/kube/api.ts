/**
 * A client for the Kubernetes API server that sends and receives plain JSON. It takes only the
 * credentials from @kubernetes/client-node, whose own calls drop every field that the library does
 * not know.
 */
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';
import type { KubeObject, ObjectMeta } from './objects.ts';

const REQUEST_TIMEOUT_MS = 20_000;
const FIELD_MANAGER = 'kafka-gatekeeper';

export class KubeApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function hasHttpStatus(error: unknown, status: number): boolean {
  return error instanceof KubeApiError && error.status === status;
}

/** For `.catch()`: turns one expected HTTP status into `undefined`. */
export function ignoreHttpStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!hasHttpStatus(error, status)) throw error;
  };
}

export class KubeApi {
  readonly #kubeConfig: KubeConfig;
  readonly #signal: AbortSignal;
  readonly #onWrite: (path: string) => void;
  #timeoutMs = REQUEST_TIMEOUT_MS;

  constructor(kubeConfig: KubeConfig, signal: AbortSignal, onWrite = (_path: string): void => {}) {
    this.#kubeConfig = kubeConfig;
    this.#signal = signal;
    this.#onWrite = onWrite;
  }

  /**
   * Returns a client whose requests are aborted when the signal fires, so that a replica which has
   * lost the leadership stops writing.
   */
  until(signal: AbortSignal, timeoutMs = REQUEST_TIMEOUT_MS): KubeApi {
    const api = new KubeApi(this.#kubeConfig, signal, this.#onWrite);
    api.#timeoutMs = timeoutMs;
    return api;
  }

  get<T>(path: string): Promise<T> {
    return this.#call('GET', path);
  }

  /** Gets an object's metadata alone, however large the object is. */
  async getMetadata(path: string): Promise<ObjectMeta> {
    const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
    return (await this.#call<KubeObject>('GET', path, undefined, { accept })).metadata;
  }

  /** Lists a whole collection in one request, without paging. */
  async list<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    const search = new URLSearchParams(query).toString();
    const { items } = await this.get<{ items: T[] }>(`${path}?${search}`);
    return items;
  }

  create<T>(path: string, object: object): Promise<T> {
    return this.#call('POST', path, object);
  }

  replace<T>(path: string, object: object): Promise<T> {
    return this.#call('PUT', path, object);
  }

  /**
   * Server-side apply. Fields that `object` leaves out stay as other field managers have set them.
   */
  apply<T>(path: string, object: object): Promise<T> {
    const target = `${path}?fieldManager=${FIELD_MANAGER}&force=true`;
    return this.#call('PATCH', target, object, { 'content-type': 'application/apply-patch+yaml' });
  }

  merge<T>(path: string, patch: object): Promise<T> {
    return this.#call('PATCH', path, patch, { 'content-type': 'application/merge-patch+json' });
  }

  async delete(path: string): Promise<void> {
    await this.#call('DELETE', path).catch(ignoreHttpStatus(404));
  }

  /**
   * Yields the events of a watch. The connection is closed after `deadlineMs`, even if the server
   * is silent.
   */
  async *watch(path: string, deadlineMs: number): AsyncGenerator<unknown> {
    const { response, done } = await this.#open({ method: 'GET' }, path, deadlineMs);
    try {
      for await (const line of createInterface({ input: response })) yield JSON.parse(line);
      if (!response.complete) throw new Error('the watch was cut');
    } finally {
      done();
      response.destroy();
    }
  }

  async #call<T>(method: string, path: string, body?: object, ownHeaders = {}): Promise<T> {
    if (method !== 'GET') this.#onWrite(path);
    const headers = { 'content-type': 'application/json', ...ownHeaders };
    const { response, done } = await this.#open({ method, headers }, path, this.#timeoutMs, body);
    const json = await text(response).finally(done);
    return JSON.parse(json) as T;
  }

  /**
   * Sends a request. The caller calls `done` after reading the response, to cancel the deadline.
   */
  async #open(
    options: RequestOptions,
    path: string,
    deadlineMs: number,
    body?: object,
  ): Promise<{ response: IncomingMessage; done: () => void }> {
    await this.#kubeConfig.applyToHTTPSOptions(options);
    const url = new URL(this.#kubeConfig.getCurrentCluster()!.server + path);
    const send = url.protocol === 'http:' ? httpRequest : httpsRequest;
    const request = send(url, { ...options, signal: this.#signal });
    request.setHeader('user-agent', FIELD_MANAGER);
    const timer = setTimeout(
      () => request.destroy(new Error(`the API server was silent on ${url.pathname}`)),
      deadlineMs,
    );
    const done = (): void => clearTimeout(timer);
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        request.on('response', resolve).on('error', reject);
        request.end(body && JSON.stringify(body));
      });
      if (response.statusCode! >= 300)
        throw errorFromResponse(response.statusCode!, await text(response));
      return { response, done };
    } catch (error) {
      done();
      throw error;
    }
  }
}

function errorFromResponse(status: number, body: string): KubeApiError {
  try {
    const { message } = JSON.parse(body) as { message: string };
    return new KubeApiError(status, message);
  } catch {
    return new KubeApiError(status, `HTTP ${status}: ${body.slice(0, 200).trim()}`);
  }
}
