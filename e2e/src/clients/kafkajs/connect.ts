import { readFileSync } from 'node:fs';
import { connect as connectTls } from 'node:tls';
import kafkajs, { type ISocketFactory, type Kafka, type SASLOptions } from 'kafkajs';
import { kafkaJs } from '../../kafka/topics.ts';
import type { ConnectionSettings } from '../protocol.ts';

function saslOptions(sasl: NonNullable<ConnectionSettings['sasl']>): SASLOptions {
  const { mechanism, username, password } = sasl;
  if (mechanism !== 'OAUTHBEARER') {
    return { mechanism: mechanism.toLowerCase() as 'plain', username, password };
  }
  const oauthBearerProvider = (): Promise<{ value: string }> =>
    Promise.resolve({ value: password });
  return { mechanism: 'oauthbearer', oauthBearerProvider };
}

function tlsSockets(tls: NonNullable<ConnectionSettings['tls']>): ISocketFactory {
  const [ca, cert, key] = [tls.caFile, tls.certFile, tls.keyFile].map((f) => f && readFileSync(f));
  return ({ host, port, onConnect }) => {
    const target = host.endsWith('.test') ? { host: '127.0.0.1', servername: host } : { host };
    return connectTls({ ...target, port, ca, cert, key }, onConnect);
  };
}

export function connect({ bootstrap, tls, sasl }: ConnectionSettings): Kafka {
  return kafkaJs(bootstrap, {
    logLevel: kafkajs.logLevel.WARN,
    // Standard output carries the protocol.
    logCreator:
      () =>
      ({ log }) =>
        console.error(log.timestamp, log.message, log.error ?? ''),
    ...(tls && { socketFactory: tlsSockets(tls) }),
    // The default margin is longer than the shortest sessions of the tests.
    ...(sasl && { sasl: saslOptions(sasl), reauthenticationThreshold: 500 }),
  });
}
