import { apis, ApiVersions, ErrorCode, replaceBody, type ApiInfo } from '@kafka-gatekeeper/wire';
import { ProtocolError, type Exchange, type Forward } from '../relay/exchange.ts';

/**
 * The APIs that the proxy may decode, each with the newest version that it offers to clients. For
 * all other APIs, clients get the broker's own versions.
 *
 * Produce stops at v12, because later versions name topics only by id. Rules match topic names, and
 * this replica of the proxy may never have seen the Metadata response that gave a client its ids.
 */
export const DECODED_APIS: ReadonlyMap<number, ApiInfo> = new Map(
  [
    { ...apis.Produce, maxVersion: 12 },
    apis.Fetch,
    apis.ListOffsets,
    apis.Metadata,
    apis.OffsetCommit,
    apis.OffsetFetch,
    apis.FindCoordinator,
    apis.SaslHandshake,
    apis.ApiVersions,
    apis.EndTxn,
    apis.TxnOffsetCommit,
    apis.SaslAuthenticate,
    apis.DescribeCluster,
    apis.ShareFetch,
    apis.ShareAcknowledge,
  ].map((api) => [api.key, api]),
);

export function checkVersion(api: ApiInfo, version: number): void {
  if (version >= api.minVersion && version <= api.maxVersion) return;
  throw new ProtocolError(
    `${api.name} v${version} was not offered: the proxy takes v${api.minVersion} to v${api.maxVersion}`,
  );
}

const BODY_START = 8;
const VERSION_AT = 6;
const UNKNOWN_VERSION = 0x7fff;

/**
 * Lowers the maximum versions in an ApiVersions response to those that the proxy can decode. The
 * minimum versions stay, because librdkafka infers the broker's features from them.
 */
export function offerVersions(requestVersion: number): Exchange {
  return {
    respond(frame) {
      const refused = frame.readInt16BE(BODY_START) === ErrorCode.UNSUPPORTED_VERSION;
      const version = refused ? 0 : requestVersion;
      const response = ApiVersions.response.decode(frame.subarray(BODY_START), version);
      response.apiKeys = response.apiKeys.filter((range) => {
        const api = DECODED_APIS.get(range.apiKey);
        if (api === undefined) return true;
        range.maxVersion = Math.min(range.maxVersion, api.maxVersion);
        return range.maxVersion >= Math.max(range.minVersion, api.minVersion);
      });
      return replaceBody(frame, BODY_START, ApiVersions.response, version, response);
    },
  };
}

/**
 * For an ApiVersions request that is too new for the proxy: changes its version to one that no
 * broker knows. The broker then answers UNSUPPORTED_VERSION, and the client retries with an older
 * version. An answer from the proxy itself could upset the order of responses, or the broker's
 * state before a SASL login.
 */
export function forceRenegotiation(frame: Buffer): Forward {
  const request = Buffer.from(frame);
  request.writeInt16BE(UNKNOWN_VERSION, VERSION_AT);
  return { frame: request, exchange: offerVersions(0) };
}
