/** How a snapshot of an older version becomes one of the current version. */

/** Each function takes the parsed JSON of one version, and returns that of the next. */
export interface Migration {
  head(stored: unknown): unknown;
  history(stored: unknown): unknown;
}

/**
 * The first leads from version 1 to 2, the second from 2 to 3, and so on. Adding one is the only way
 * to raise the version that the auditor writes, so every older snapshot has a way to the current one.
 */
export const MIGRATIONS: readonly Migration[] = [];

export const versionAfter = (migrations: readonly Migration[]): number => migrations.length + 1;
