import { apis, ApiVersions, ErrorCode, replaceBody, type ApiInfo } from '@kafka-gatekeeper/wire';
import { ProtocolError, type Exchange, type Forward } from '../relay/exchange.ts';

/**
 * The APIs that the proxy may look into, with the newest version that it offers. All others keep
 * the broker's versions. Produce stops at v12, the last to name its topics: rules go by name, and a replica may
 * never have seen the Metadata response that gave a client its topic ids.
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
const NO_BROKER_KNOWS = 0x7fff;

/** Lowers the broker's maxima to ours. A minimum stays: librdkafka reads features from them. */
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
 * Has the broker itself answer "unsupported version" to an ApiVersions request that is too new for
 * the proxy. That keeps the order of responses, and the broker's own state before a SASL login.
 */
export function forceRenegotiation(frame: Buffer): Forward {
  const request = Buffer.from(frame);
  request.writeInt16BE(NO_BROKER_KNOWS, VERSION_AT);
  return { frame: request, exchange: offerVersions(0) };
}
