type Status = 400 | 401 | 403 | 404 | 409 | 413 | 415 | 422 | 429 | 503;

/** Becomes an error response. The caller sees the message, and `field` names the faulty input. */
export class HttpError extends Error {
  readonly status: Status;
  readonly field: string | undefined;

  constructor(status: Status, message: string, field?: string) {
    super(message);
    this.status = status;
    this.field = field;
  }
}
