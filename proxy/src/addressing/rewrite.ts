/** Replaces every broker address in a response. A broker that has no port is left out. */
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

interface Carrier {
  readonly api: Api<unknown, never>;
  /** The first version that has an address. */
  readonly from: number;
  /** Returns whether it changed anything. */
  rewrite(rewriter: AddressRewriter, response: never, version: number): boolean;
}

function carrier<Response>(
  api: Api<unknown, Response>,
  from: number,
  rewrite: (rewriter: AddressRewriter, response: Response, version: number) => boolean,
): [number, Carrier] {
  return [api.key, { api: api as Api<unknown, never>, from, rewrite }];
}

const endpoints = (rewriter: AddressRewriter, response: WithEndpoints): boolean =>
  rewriter.endpoints(response);

export const ADDRESS_CARRIERS: ReadonlyMap<number, Carrier> = new Map([
  carrier(apis.Metadata, 0, (rewriter, response) => rewriter.metadata(response)),
  carrier(apis.FindCoordinator, 0, (rewriter, response, version) => {
    for (const each of version < 4 ? [response] : response.coordinators) rewriter.coordinator(each);
    return true;
  }),
  carrier(apis.DescribeCluster, 0, (rewriter, response) => {
    response.brokers = response.brokers.filter((broker) => rewriter.node(broker.brokerId, broker));
    return true;
  }),
  carrier(apis.Produce, 10, endpoints),
  carrier(apis.Fetch, 16, endpoints),
  carrier(apis.ShareFetch, 0, endpoints),
  carrier(apis.ShareAcknowledge, 0, endpoints),
]);

export function carriesAddress(apiKey: number, version: number): boolean {
  return version >= (ADDRESS_CARRIERS.get(apiKey)?.from ?? Infinity);
}

/**
 * Spares decoding most Produce responses, which end in five zeros: no throttle and no tags. One with
 * endpoints cannot, since those five bytes then hold the last broker's port or rack.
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

  /** For a response that needs nothing else done to it. */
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

  /** Returns false if the broker has no port. */
  node(brokerId: number, node: Node): boolean {
    this.#directory.learnBroker(brokerId, node);
    const address = this.#addresses.addressOf(brokerId, this.#localAddress);
    Object.assign(node, address);
    return address !== undefined;
  }

  /** Where a partition's new leader is, which brokers add to a "not the leader" error. */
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

    // To clients this looks like an election, so they wait and ask again.
    const serves = (id: number): boolean => id < 0 || this.#addresses.serves(id);
    for (const partition of response.topics.flatMap(({ partitions }) => partitions)) {
      if (serves(partition.leaderId)) continue;
      partition.leaderId = -1;
      partition.errorCode = ErrorCode.LEADER_NOT_AVAILABLE;
    }
    // In KRaft this is any broker that will forward to the controller.
    if (!serves(response.controllerId)) response.controllerId = response.brokers[0]?.nodeId ?? -1;
    return true;
  }
}
