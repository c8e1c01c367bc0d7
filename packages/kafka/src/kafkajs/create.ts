/** kafkajs supplies what our own client lacks: group membership and transactions. */
import tls from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka, type Mechanism } from 'kafkajs';
import { compress, decompress, messageOf, Writer, type Compression } from '@kafka-gatekeeper/wire';
import { Certificates } from '../certificates.ts';
import { formatAddress, tlsTarget, type ConnectionOptions, type SaslOptions } from '../options.ts';
import { authenticate } from '../sasl.ts';

const { CompressionCodecs, CompressionTypes } = kafkajs;
const MAX_BATCH_BYTES = 2 ** 28;

// kafkajs itself has only gzip, and a broker may store any topic with another codec.
const CODECS: [number, Compression][] = [
  [CompressionTypes.Snappy, 'snappy'],
  [CompressionTypes.LZ4, 'lz4'],
  [CompressionTypes.ZSTD, 'zstd'],
];
for (const [id, compression] of CODECS) {
  (CompressionCodecs as Record<number, unknown>)[id] = () => ({
    compress: ({ buffer }: { buffer: Buffer }) => compress(compression, buffer),
    decompress: (buffer: Buffer) => decompress(compression, buffer, MAX_BATCH_BYTES),
  });
}

/** Creates a kafkajs client with the same addresses, certificates and login as `KafkaClient`. */
export function createKafkaJs(options: ConnectionOptions): Kafka {
  return new kafkajs.Kafka({
    clientId: options.clientId,
    brokers: options.bootstrap.map(formatAddress),
    connectionTimeout: options.connectTimeoutMs ?? 10_000,
    requestTimeout: options.requestTimeoutMs ?? 30_000,
    logLevel: kafkajs.logLevel.NOTHING,
    sasl: options.sasl && saslMechanism(options.sasl),
    socketFactory: options.tls && tlsSockets(new Certificates(options.tls)),
  });
}

function tlsSockets(certificates: Certificates): ISocketFactory {
  return ({ host, port, onConnect }) => {
    const options = { ...tlsTarget({ host, port }), secureContext: certificates.latest().context };
    return tls.connect(options, onConnect).setKeepAlive(true, 60_000);
  };
}

/** Makes kafkajs log in through `authenticate`. kafkajs only carries the tokens. */
function saslMechanism(sasl: SaslOptions): Mechanism {
  return {
    mechanism: sasl.mechanism,
    authenticationProvider: ({ saslAuthenticate }) => {
      // kafkajs passes each token with a four-byte length before it, in both directions.
      async function exchange(token: string): Promise<string> {
        const bytes = Buffer.from(token);
        const framed = Buffer.concat([new Writer().int32(bytes.length).finish(), bytes]);
        const answer = await saslAuthenticate({
          request: { encode: () => framed },
          response: { decode: (raw) => raw.subarray(4), parse: (body) => body.toString() },
        });
        return answer ?? '';
      }
      // A failed login is thrown as non-retriable, or kafkajs would retry it to no purpose.
      function refuse(error: unknown): never {
        const message = `SASL ${sasl.mechanism} authentication failed: ${messageOf(error)}`;
        throw new kafkajs.KafkaJSNonRetriableError(message);
      }
      return { authenticate: () => authenticate(sasl, exchange).catch(refuse) };
    },
  };
}
