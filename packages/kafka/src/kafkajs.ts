/** Imported on its own, as `@kafka-gatekeeper/kafka/kafkajs`, so that the proxy need not load it. */
import tls from 'node:tls';
import kafkajs, { type Kafka, type KafkaConfig, type SASLOptions } from 'kafkajs';
import { compress, decompress, type Compression } from '@kafka-gatekeeper/wire';
import { Certificates } from './certificates.ts';
import {
  formatAddress,
  readSecret,
  tlsTarget,
  type ConnectionOptions,
  type SaslOptions,
} from './options.ts';

export type { Message, Producer } from 'kafkajs';
export { kafkajs };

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

/** kafkajs with the same addresses and rotating credentials as `KafkaClient`. */
export function createKafkaJs(options: ConnectionOptions, extra: Partial<KafkaConfig> = {}): Kafka {
  const certificates = options.tls && new Certificates(options.tls);
  return new kafkajs.Kafka({
    clientId: options.clientId,
    brokers: options.bootstrap.map(formatAddress),
    connectionTimeout: options.connectTimeoutMs ?? 10_000,
    requestTimeout: options.requestTimeoutMs ?? 30_000,
    logLevel: kafkajs.logLevel.NOTHING,
    sasl: options.sasl && saslOptions(options.sasl),
    socketFactory:
      certificates &&
      (({ host, port, onConnect }) =>
        tls
          .connect(
            { ...tlsTarget({ host, port }), secureContext: certificates.latest().context },
            onConnect,
          )
          .setKeepAlive(true, 60_000)),
    ...extra,
  });
}

function saslOptions(sasl: SaslOptions): SASLOptions {
  if (sasl.mechanism === 'OAUTHBEARER') {
    return {
      mechanism: 'oauthbearer',
      oauthBearerProvider: async () => ({ value: readSecret(sasl.tokenFile) }),
    };
  }
  return {
    mechanism: sasl.mechanism.toLowerCase() as 'plain',
    get username() {
      return readSecret(sasl.usernameFile);
    },
    get password() {
      return readSecret(sasl.passwordFile);
    },
  };
}
