type Status = 400 | 401 | 403 | 404 | 409 | 413 | 415 | 422 | 429 | 503;

/** A request that cannot be met, in words for its caller. */
export class HttpError extends Error {
  readonly status: Status;
  readonly field: string | undefined;

  constructor(status: Status, message: string, field?: string) {
    super(message);
    this.status = status;
    this.field = field;
  }
}
