import { ThrottledLog, type Logger } from '@kafka-gatekeeper/service';

/** The log for lines that clients can cause at will. Each message must be a constant string. */
export function createClientLog(log: Logger): ThrottledLog {
  return new ThrottledLog(log, { lines: 20, windowMs: 10_000 });
}
