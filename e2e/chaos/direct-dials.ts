/** Every client speaks TLS and no broker does, so a broker logs each client that dials it. */
import { connect } from 'node:tls';
import { parseAddress } from '@kafka-gatekeeper/kafka';
import { waitFor } from '../src/index.ts';
import type { System } from './system.ts';

/** The first bytes of a TLS handshake, 16 03 0x, read as the size of a frame. */
const TLS_HELLO = /InvalidReceiveException: Invalid receive \(size = 3692\d{5} /;

/** Also dials a broker itself, and fails unless that shows. */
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
