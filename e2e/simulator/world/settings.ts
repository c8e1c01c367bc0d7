/** Traffic and faults go on for this long. */
export const BUSY_MS = 90_000;

/** The audit's policy. */
export const INTERVAL_MS = 5000;
export const DEADLINE_MS = 60_000;
export const REQUIRED_GROUP = 'group-0';
