import { pino, type Logger } from 'pino';

export type { Logger };

/** Logs JSON lines to standard error. Writes are synchronous, so that a crash loses no line. */
export function createLogger(level: string): Logger {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    pino.destination({ fd: 2, sync: true }),
  );
}
