import type { FrameToSend } from './pump.ts';

/** How to handle the response to one request. With no field set, the response passes unread. */
export interface Exchange {
  /** Gets the first bytes of the response. If it returns true, `respond` is not called. */
  readonly passes?: (start: Buffer) => boolean;
  readonly respond?: (frame: Buffer, borrowed: boolean) => FrameToSend | Promise<FrameToSend>;
  /** Called just before the response is written to the client's socket, even a closed one. */
  readonly written?: () => void;
  /** Called if the connection ends before the response arrives. */
  readonly abandon?: () => void;
  /** The memory that this exchange keeps until the response arrives. */
  readonly bytes?: number;
  /** If true, the session reads no further request until this request is answered. */
  readonly exclusive?: boolean;
}

export const PASS: Exchange = {};

/** A request that is ready for the broker. It has no exchange if no response will come. */
export interface Forward {
  readonly frame: Buffer;
  readonly exchange?: Exchange;
}

/** A peer broke the protocol, or asked for what the proxy cannot do safely. */
export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';
}
