import type { ClientName } from './driver.ts';
import type { Codec, GroupProtocol } from './protocol.ts';

const ALL_CODECS: Codec[] = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];

/** What each library does out of the box. */
export const ABILITIES: Record<ClientName, { codecs: Codec[]; protocols: GroupProtocol[] }> = {
  java: { codecs: ALL_CODECS, protocols: ['classic', 'consumer', 'share'] },
  librdkafka: { codecs: ALL_CODECS, protocols: ['classic', 'consumer'] },
  kafkajs: { codecs: ['none', 'gzip'], protocols: ['classic'] },
  'franz-go': { codecs: ALL_CODECS, protocols: ['classic', 'consumer'] },
  sarama: { codecs: ALL_CODECS, protocols: ['classic'] },
  'kafka-python': { codecs: ['none', 'gzip'], protocols: ['classic'] },
};

export const ALL_CLIENTS = Object.keys(ABILITIES) as ClientName[];

/** The clients whose drivers also do TLS, SASL and seeks. */
export const MAIN_CLIENTS: ClientName[] = ['java', 'librdkafka', 'kafkajs', 'franz-go'];
