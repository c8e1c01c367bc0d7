/**
 * Raw JSON to and from the API server. The client library supplies credentials, but its own calls
 * pass objects through a serializer that drops the fields it does not know.
 */
import { type IncomingMessage, request as httpRequest } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import type { KubeConfig } from '@kubernetes/client-node';

const REQUEST_TIMEOUT_MS = 20_000;
const FIELD_MANAGER = 'kafka-gatekeeper';

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function hasStatus(error: unknown, status: number): boolean {
  return error instanceof ApiError && error.status === status;
}

/** For `.catch()`: turns one expected HTTP status into `undefined`. */
export function ignoring(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, status)) throw error;
  };
}

export class Api {
  readonly #kubeConfig: KubeConfig;
  readonly #signal: AbortSignal;
  readonly #onWrite: (path: string) => void;
  #timeoutMs = REQUEST_TIMEOUT_MS;

  constructor(kubeConfig: KubeConfig, signal: AbortSignal, onWrite = (_path: string): void => {}) {
    this.#kubeConfig = kubeConfig;
    this.#signal = signal;
    this.#onWrite = onWrite;
  }

  /** A client whose calls all end with the signal, so that a deposed leader writes no more. */
  until(signal: AbortSignal, timeoutMs = REQUEST_TIMEOUT_MS): Api {
    const api = new Api(this.#kubeConfig, signal, this.#onWrite);
    api.#timeoutMs = timeoutMs;
    return api;
  }

  get<T>(path: string): Promise<T> {
    return this.#call('GET', path);
  }

  /** A whole collection, in one answer. */
  async list<T>(path: string, query: Record<string, string> = {}): Promise<T[]> {
    const search = new URLSearchParams(query).toString();
    return (await this.get<{ items: T[] }>(`${path}?${search}`)).items;
  }

  create<T>(path: string, object: object): Promise<T> {
    return this.#call('POST', path, object);
  }

  replace<T>(path: string, object: object): Promise<T> {
    return this.#call('PUT', path, object);
  }

  /** Server-side apply: fields that others have set stay as they are. */
  apply<T>(path: string, object: object): Promise<T> {
    const target = `${path}?fieldManager=${FIELD_MANAGER}&force=true`;
    return this.#call('PATCH', target, object, 'application/apply-patch+yaml');
  }

  merge<T>(path: string, patch: object): Promise<T> {
    return this.#call('PATCH', path, patch, 'application/merge-patch+json');
  }

  async delete(path: string): Promise<void> {
    await this.#call('DELETE', path).catch(ignoring(404));
  }

  /** The lines of a watch, which is cut after `deadlineMs` whatever the server does. */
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

  async #call<T>(method: string, path: string, body?: object, type?: string): Promise<T> {
    if (method !== 'GET') this.#onWrite(path);
    const headers = { 'content-type': type ?? 'application/json' };
    const { response, done } = await this.#open({ method, headers }, path, this.#timeoutMs, body);
    return JSON.parse(await text(response).finally(done)) as T;
  }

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
      if (response.statusCode! >= 300) throw refusal(response.statusCode!, await text(response));
      return { response, done };
    } catch (error) {
      done();
      throw error;
    }
  }
}

function refusal(status: number, body: string): ApiError {
  try {
    return new ApiError(status, (JSON.parse(body) as { message: string }).message);
  } catch {
    return new ApiError(status, `HTTP ${status}: ${body.slice(0, 200).trim()}`);
  }
}
