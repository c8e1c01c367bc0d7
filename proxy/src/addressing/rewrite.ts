/**
 * Replaces each broker address in a response with the proxy's. A broker for which the proxy has no
 * port is removed from the response.
 */
import {
  apis,
  ErrorCode,
  Reader,
  replaceBody,
  responseBodyStart,
  type Api,
  type MetadataResponse,
} from '@kafka-gatekeeper/wire';
import { PASS, type Exchange } from '../relay/exchange.ts';
import type { AddressMap } from './address-map.ts';
import type { Directory } from './directory.ts';

interface Node {
  host: string;
  port: number;
}

interface Coordinator extends Node {
  nodeId: number;
  errorCode: number;
}

interface WithEndpoints {
  nodeEndpoints?: (Node & { nodeId: number })[];
}

interface AddressApi {
  readonly api: Api<unknown, never>;
  /** The first version of the API whose response can hold a broker's address. */
  readonly from: number;
  /**
   * Rewrites the addresses in place. Returns false only if the response was left untouched, so that
   * it need not be encoded again.
   */
  rewrite(rewriter: AddressRewriter, response: never, version: number): boolean;
}

function addressApi<Response>(
  api: Api<unknown, Response>,
  from: number,
  rewrite: (rewriter: AddressRewriter, response: Response, version: number) => boolean,
): [number, AddressApi] {
  return [api.key, { api: api as Api<unknown, never>, from, rewrite }];
}

const endpoints = (rewriter: AddressRewriter, response: WithEndpoints): boolean =>
  rewriter.endpoints(response);

export const ADDRESS_CARRIERS: ReadonlyMap<number, AddressApi> = new Map([
  addressApi(apis.Metadata, 0, (rewriter, response) => rewriter.metadata(response)),
  addressApi(apis.FindCoordinator, 0, (rewriter, response, version) => {
    for (const each of version < 4 ? [response] : response.coordinators) rewriter.coordinator(each);
    return true;
  }),
  addressApi(apis.DescribeCluster, 0, (rewriter, response) => {
    response.brokers = response.brokers.filter((broker) => rewriter.node(broker.brokerId, broker));
    return true;
  }),
  addressApi(apis.Produce, 10, endpoints),
  addressApi(apis.Fetch, 16, endpoints),
  addressApi(apis.ShareFetch, 0, endpoints),
  addressApi(apis.ShareAcknowledge, 0, endpoints),
]);

export function carriesAddress(apiKey: number, version: number): boolean {
  return version >= (ADDRESS_CARRIERS.get(apiKey)?.from ?? Infinity);
}

/**
 * Whether a Produce response surely has no broker address, and so need not be decoded. Most end in
 * five zero bytes: no throttle time and no tagged fields. In a response with endpoints, those five
 * bytes hold the last broker's port or rack.
 */
function endsWithoutTags(start: Buffer): boolean {
  const end = start.length;
  return end === start.readInt32BE(0) + 4 && end > 12 && start.readUIntBE(end - 5, 5) === 0;
}

export class AddressRewriter {
  readonly #addresses: AddressMap;
  readonly #directory: Directory;
  readonly #localAddress: string;

  constructor(addresses: AddressMap, directory: Directory, localAddress: string) {
    this.#addresses = addresses;
    this.#directory = directory;
    this.#localAddress = localAddress;
  }

  /** Handles a response in which the proxy changes nothing but the addresses. */
  exchange(apiKey: number, version: number): Exchange {
    if (!carriesAddress(apiKey, version)) return PASS;
    const found = ADDRESS_CARRIERS.get(apiKey)!;
    const message = found.api.response;
    return {
      passes: apiKey === apis.Produce.key ? endsWithoutTags : undefined,
      respond: (frame) => {
        const bodyStart = responseBodyStart(frame, found.api, version);
        const response = message.read(new Reader(frame, bodyStart), version);
        const changed = found.rewrite(this, response, version);
        return changed ? replaceBody(frame, bodyStart, message, version, response) : frame;
      },
    };
  }

  /**
   * Stores a broker's real address in the directory, and overwrites it in `node` with the proxy's.
   * Returns false if the proxy has no port for the broker.
   */
  node(brokerId: number, node: Node): boolean {
    this.#directory.learnBroker(brokerId, node);
    const address = this.#addresses.addressOf(brokerId, this.#localAddress);
    Object.assign(node, address);
    return address !== undefined;
  }

  /**
   * Rewrites the new leaders' addresses, which a broker adds to a NOT_LEADER_OR_FOLLOWER error.
   * Returns whether the response had any.
   */
  endpoints(response: WithEndpoints): boolean {
    if (!response.nodeEndpoints?.length) return false;
    response.nodeEndpoints = response.nodeEndpoints.filter((node) => this.node(node.nodeId, node));
    return true;
  }

  coordinator(found: Coordinator): void {
    if (found.nodeId < 0 || this.node(found.nodeId, found)) return;
    const errorCode = ErrorCode.COORDINATOR_NOT_AVAILABLE;
    Object.assign(found, { errorCode, nodeId: -1, host: '', port: -1 });
  }

  metadata(response: MetadataResponse): true {
    this.#directory.learn(response);
    const all = response.brokers;
    response.brokers = all.filter((broker) => this.node(broker.nodeId, broker));
    if (response.brokers.length === all.length) return true;

    // A leader with no proxy port is shown as no leader at all, so clients wait and ask again.
    const serves = (id: number): boolean => id < 0 || this.#addresses.serves(id);
    for (const partition of response.topics.flatMap(({ partitions }) => partitions)) {
      if (serves(partition.leaderId)) continue;
      partition.leaderId = -1;
      partition.errorCode = ErrorCode.LEADER_NOT_AVAILABLE;
    }
    // In KRaft the controller id names any broker that forwards requests, so another one will do.
    if (!serves(response.controllerId)) response.controllerId = response.brokers[0]?.nodeId ?? -1;
    return true;
  }
}
