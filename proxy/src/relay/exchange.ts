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

/**
 * The promise gives undefined if the request is dropped. The connection then closes, and no later
 * request is forwarded, so that the client sends them all again in their order.
 */
export type Prepared = Forward | Promise<Forward | undefined>;

/** What a request that has a long wait needs of its session. */
export interface Connection {
  /** Whether nothing can be forwarded any more. */
  readonly isClosing: boolean;
  /** It is `unknown` while the proxy does not read, since a FIN may lie behind the unread bytes. */
  readonly clientState: 'connected' | 'gone' | 'unknown';
  /** In a drain, the time until which a request with acks=0 may still be held. */
  readonly holdsEndAt: number | undefined;
  /**
   * Sends the broker a request in place of the one that waits, and keeps the response from the client.
   * Resolves to what `read` makes of the response, or to undefined if the connection ends first.
   */
  askBroker<T>(request: Buffer, read: (response: Buffer) => T): Promise<T | undefined>;
  /** Reads on for a little while the request waits, so as to notice if the client gives up. */
  watchClient(): void;
  /** Frees the memory of the frame that the request came in, which must not be read afterwards. */
  releaseFrame(): void;
  drain(holdMs: number): void;
}

/** A peer broke the protocol, or asked for what the proxy cannot do safely. */
export class ProtocolError extends Error {
  override readonly name = 'ProtocolError';
}
