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

interface Failure {
  /** When the first request that failed was made. */
  readonly since: number;
  readonly cause: string;
}

/** The times in which a request that is made again and again kept failing. */
export class Interruptions {
  readonly #past: Span[] = [];
  #failure: Failure | undefined;
  /** When the last request that succeeded was made. The trouble may have begun right after it. */
  #lastSuccess: number | undefined;

  failed(askedAt: number, cause: string): void {
    this.#failure = { since: this.#failure?.since ?? askedAt, cause };
  }

  succeeded(askedAt: number, now: number): void {
    const span = this.#present(now);
    if (span) remember(this.#past, span);
    this.#failure = undefined;
    this.#lastSuccess = askedAt;
  }

  /** The present failure, if it has gone on for long enough to count. */
  lasting(now: number): Failure | undefined {
    return this.#failure && now - this.#failure.since >= SHORTEST_MS ? this.#failure : undefined;
  }

  spans(now: number): Span[] {
    const span = this.#present(now);
    return span ? [...this.#past, span] : this.#past;
  }

  #present(now: number): Span | undefined {
    const failure = this.lasting(now);
    return failure && { from: this.#lastSuccess ?? failure.since, to: now };
  }
}
