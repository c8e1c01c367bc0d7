import { ProtocolError } from './exchange.ts';

const HTTP_STARTS = [
  'GET ',
  'POST',
  'PUT ',
  'HEAD',
  'OPTI',
  'DELE',
  'PATC',
  'CONN',
  'PRI ',
  'HTTP',
];

/**
 * The error for a frame size that is out of bounds. The first bytes of TLS or HTTP read as an
 * absurd size, so the error then names the protocol.
 */
export function sizeError(size: number, min: number, max: number): ProtocolError {
  const bytes = Buffer.alloc(4);
  bytes.writeInt32BE(size);
  // These bytes start a TLS handshake record from a client, or a TLS alert from a broker.
  if ((bytes[0] === 0x16 || bytes[0] === 0x15) && bytes[1] === 0x03) {
    return new ProtocolError('it speaks TLS on a plaintext connection');
  }
  if (HTTP_STARTS.includes(bytes.toString('latin1'))) {
    return new ProtocolError('it speaks HTTP, and this is a Kafka port');
  }
  return new ProtocolError(
    size < min
      ? `a frame size of ${size} bytes is too small for Kafka`
      : `a frame of ${size} bytes is over the limit of ${max} (--max-frame-bytes)`,
  );
}
