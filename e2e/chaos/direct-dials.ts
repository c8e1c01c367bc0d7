/**
 * Detects clients that connect to a broker directly instead of through the gateway. Every client
 * speaks TLS and no broker does, so a broker logs an error for each such connection.
 */
import { connect } from 'node:tls';
import { parseAddress } from '@kafka-gatekeeper/kafka';
import { waitFor } from '../src/index.ts';
import type { System } from './system.ts';

/**
 * The broker's error when it reads the first bytes of a TLS handshake, 16 03 0x, as a request's
 * size.
 */
const TLS_HELLO = /InvalidReceiveException: Invalid receive \(size = 3692\d{5} /;

/**
 * Counts the direct connections. It then makes one itself and waits for the log line, to prove that
 * the detection works.
 */
export async function countDirectDials({ brokerProcesses, kafka }: System): Promise<number> {
  const logged = (): number =>
    brokerProcesses.flatMap(({ lines }) => lines).filter((line) => TLS_HELLO.test(line)).length;
  if (brokerProcesses.some(({ droppedLines }) => droppedLines > 0)) {
    throw new Error('a broker has logged more than is kept, so a direct dial could go unseen');
  }
  const dials = logged();
  connect(parseAddress(kafka.broker(1).address())).on('error', () => {});
  await waitFor('a broker to log the planted dial', () => logged() > dials);
  return dials;
}
