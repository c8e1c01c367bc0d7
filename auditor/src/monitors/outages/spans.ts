/** A time in which producers may have been unable to write, in milliseconds since the epoch. */
export interface Span {
  readonly from: number;
  readonly to: number;
}

const MOST_SPANS = 1000;
/** Producers retry through a shorter failure, such as a change of leader, and lose nothing. */
const SHORTEST_MS = 5000;

export function remember(spans: Span[], span: Span): void {
  if (spans.push(span) > MOST_SPANS) spans.shift();
}

/** The times in which a request that is made again and again kept failing. */
export class Interruptions {
  readonly #past: Span[] = [];
  #failure: { since: number; cause: string } | undefined;

  failed(askedAt: number, cause: string): void {
    this.#failure = { since: this.#failure?.since ?? askedAt, cause };
  }

  succeeded(now: number): void {
    const lasting = this.lasting(now);
    if (lasting) remember(this.#past, { from: lasting.since, to: now });
    this.#failure = undefined;
  }

  /** The present failure, if it has gone on for long enough to count. */
  lasting(now: number): { since: number; cause: string } | undefined {
    return this.#failure && now - this.#failure.since >= SHORTEST_MS ? this.#failure : undefined;
  }

  spans(now: number): Span[] {
    const lasting = this.lasting(now);
    return lasting ? [...this.#past, { from: lasting.since, to: now }] : this.#past;
  }
}
