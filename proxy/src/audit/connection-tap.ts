/**
 * Decodes one connection's requests and responses for the audit. They are relayed even if the
 * decoding fails.
 */
import {
  apis,
  messageOf,
  readRequestHeader,
  decodeResponse,
  type Api,
  type ApiInfo,
} from '@kafka-gatekeeper/wire';
import type { ThrottledLog } from '@kafka-gatekeeper/service';
import type { ConnectedClient } from '../extension.ts';
import type { FetchWatcher } from '../fetch/audit-reading.ts';
import { PASS, type Exchange } from '../relay/exchange.ts';
import type { Opened, Peer, TappedConnection } from './core/connection.ts';
import type { PendingResponse } from './core/messages.ts';
import type { TapCore } from './core/tap-core.ts';

type Begin<Request, Response> = (
  connection: TappedConnection,
  clientId: string | null,
  request: Request,
  version: number,
) => PendingResponse<Response> | undefined;

interface GroupApi {
  readonly api: Api;
  readonly begin: Begin<unknown, unknown>;
}

function groupApi<Request, Response>(
  api: Api<Request, Response>,
  begin: Begin<NoInfer<Request>, NoInfer<Response>>,
): [number, GroupApi] {
  return [api.key, { api, begin } as GroupApi];
}

/**
 * The requests that show a consumer group's members and offsets. The membership APIs are not in
 * `DECODED_APIS`, so the proxy does not cap their versions. A version that is too new is relayed
 * without being read, and the audit then learns of the member at its first commit.
 */
const GROUP_APIS: ReadonlyMap<number, GroupApi> = new Map([
  groupApi(apis.ListOffsets, (it, id, request) => it.listOffsets(id, request)),
  groupApi(apis.OffsetFetch, (it, id, request, version) => it.offsetFetch(id, request, version)),
  groupApi(apis.OffsetCommit, (it, id, request) => it.offsetCommit(id, request)),
  groupApi(apis.TxnOffsetCommit, (it, id, request) => it.txnOffsetCommit(id, request)),
  groupApi(apis.JoinGroup, (it, id, request) => it.joinGroup(id, request)),
  groupApi(apis.SyncGroup, (it, id, request) => it.heartbeat(id, request)),
  groupApi(apis.Heartbeat, (it, id, request) => it.heartbeat(id, request)),
  groupApi(apis.LeaveGroup, (it, id, request) => it.leaveGroup(id, request)),
  groupApi(apis.ConsumerGroupHeartbeat, (it, id, request) => it.groupHeartbeat(id, request)),
  groupApi(apis.StreamsGroupHeartbeat, (it, id, request) => it.groupHeartbeat(id, request)),
]);

export class ConnectionTap {
  readonly #core: TapCore;
  readonly #client: ConnectedClient;
  readonly #log: ThrottledLog;
  readonly #address: string | undefined;
  readonly #opened: Opened;
  #connection: TappedConnection | undefined;

  constructor(
    core: TapCore,
    client: ConnectedClient,
    address: string | undefined,
    log: ThrottledLog,
  ) {
    this.#core = core;
    this.#client = client;
    this.#log = log;
    this.#address = address;
    this.#opened = core.open();
  }

  /** This is made on first use, as it takes kilobytes and a proxy with no policy never needs it. */
  get connection(): TappedConnection {
    this.#connection ??= this.#core.connect(this.#peer(), this.#opened);
    return this.#connection;
  }

  #peer(): Peer {
    const client = this.#client;
    return {
      address: this.#address,
      get principal() {
        return client.principal;
      },
      get software() {
        return client.software;
      },
    };
  }

  /**
   * Whether the audit reads this connection's fetches. A reload of the policies can change this.
   */
  get watchesFetches(): boolean {
    // The `replay` command is not a consumer, and its client id holds a key that reports must not
    // show.
    return this.#core.watched.any && this.#client.replayKey === undefined;
  }

  watchesGroupRequest(apiKey: number, version: number): boolean {
    const api = this.#core.watched.any ? GROUP_APIS.get(apiKey)?.api : undefined;
    return api !== undefined && version >= api.minVersion && version <= api.maxVersion;
  }

  /** The frame's memory is reused after this call, so nothing may keep a reference to it. */
  watchGroupRequest(frame: Buffer, apiKey: number, version: number): Exchange {
    const { api, begin } = GROUP_APIS.get(apiKey)!;
    let clientId: string | null = null;
    try {
      const header = readRequestHeader(frame, api);
      clientId = header.clientId;
      const request = api.request.decode(frame.subarray(header.bodyStart), version);
      const pending = begin(this.connection, clientId, request, version);
      if (!pending) return PASS;
      const respond = (response: Buffer): Buffer => {
        try {
          pending.answered(decodeResponse(api, version, response));
        } catch (error) {
          this.#missed(api, clientId, error);
        }
        return response;
      };
      return { respond, bytes: frame.length };
    } catch (error) {
      // If the request is malformed, the broker closes the connection and the audit has missed
      // nothing. So the request counts as missed only if a response is delivered.
      return { written: () => this.#missed(api, clientId, error) };
    }
  }

  /**
   * Returns undefined if the audit does not need the response. The body's memory is reused after
   * this call.
   */
  watchFetch(clientId: string | null, body: Buffer, version: number): FetchWatcher | undefined {
    const failed = (error: unknown): void => this.#missed(apis.Fetch, clientId, error);
    try {
      const exchange = this.connection.fetch(clientId, apis.Fetch.request.decode(body, version));
      if (!exchange) return undefined;
      const bytes = exchange.waiting ? body.length : 0;
      return { reader: exchange, bytes, failed, written: () => exchange.written() };
    } catch (error) {
      return { failed, written: () => failed(error) };
    }
  }

  #missed(api: ApiInfo, clientId: string | null, error: unknown): void {
    this.connection.missed(clientId);
    const fields = { client: this.#client.address, api: api.name, cause: messageOf(error) };
    this.#log.write('error', fields, 'could not watch a request');
  }
}
