import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { removeAtExit } from './reaper.ts';

export const ROOT = resolve(import.meta.dirname, '../..');

/** The command as `make build` leaves it. */
export const COMMAND = join(ROOT, 'dist/kafka-gatekeeper.js');

/** Where installed tools live. Resolved, since a class archive is tied to its jars' paths. */
export function toolsDirectory(): string {
  mkdirSync(join(ROOT, '.tools'), { recursive: true });
  return realpathSync(join(ROOT, '.tools'));
}

/** A file of the data set beside the checkout, or undefined if that is absent. */
export function sharedData(name: string): string | undefined {
  const path = resolve(ROOT, '../shared/data', name);
  return existsSync(path) ? path : undefined;
}

/** An empty directory that goes away with this process. */
export function scratchDirectory(purpose: string): string {
  const path = mkdtempSync(join(tmpdir(), `kafka-gatekeeper-${purpose}-`));
  removeAtExit(path);
  return path;
}
