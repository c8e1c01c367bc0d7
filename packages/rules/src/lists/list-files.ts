/** Reads list files, and parses each again only when it has changed. */
import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, sep } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { ListSource } from '@kafka-gatekeeper/crds';
import { fileVersion, unreadableCause } from '../load/read-files.ts';
import { parseListBytes } from './parse-list.ts';
import { ListError, returnListError, type Entries } from './reference-lists.ts';

export const MAX_LIST_FILE_BYTES = 16 * 1024 * 1024;
/**
 * A file that is still being written looks like a shorter list, which would fail good records. So a
 * file that has lost entries must stay unchanged for this long before it counts.
 */
const QUIET_MS = 2000;

export interface ListFile extends Pick<ListSource, 'column' | 'columnNumber'> {
  readonly path: string;
  /** A folder that the file may not leave through a symbolic link. */
  readonly confinedTo?: string;
}

interface Reading {
  readonly file: ListFile;
  /** The file's version when it was read. Absent if the next load must read it in any case. */
  readonly version?: string;
  readonly result: Entries | ListError;
  readonly lastGood?: Entries;
}

/** Returns the path without symbolic links. A file outside `confinedTo` counts as missing. */
async function locate({ path, confinedTo }: ListFile): Promise<string | undefined> {
  if (confinedTo === undefined) return path;
  try {
    const [real, folder] = await Promise.all([realpath(path), realpath(confinedTo)]);
    return real.startsWith(folder + sep) ? real : undefined;
  } catch {
    return undefined;
  }
}

async function versionOf(file: ListFile): Promise<string> {
  const path = await locate(file);
  return path === undefined ? 'missing' : fileVersion(path);
}

async function readBytes(file: ListFile): Promise<{ bytes: Buffer; changedAt: number }> {
  const path = await locate(file);
  if (path === undefined) throw new ListError('no such file in the mounted volume');
  const stats = await stat(path).catch((error: NodeJS.ErrnoException) => {
    throw new ListError(unreadableCause(error));
  });
  // Reading a pipe or a device could wait for ever, and hold up every later reload.
  if (!stats.isFile()) throw new ListError('is not a regular file');
  if (stats.size > MAX_LIST_FILE_BYTES) {
    throw new ListError(`is larger than ${MAX_LIST_FILE_BYTES / 2 ** 20} MiB`);
  }
  return { bytes: await readFile(path), changedAt: stats.ctimeMs };
}

/** Whether the file ends, with no line break, in the first part of an entry that it has lost. */
function isCutOff(bytes: Buffer, entries: Entries, lastGood: Entries): boolean {
  const last = [...entries].at(-1)!;
  if (entries.size > lastGood.size || lastGood.has(last)) return false;
  if (!bytes.subarray(-Buffer.byteLength(last)).equals(Buffer.from(last))) return false;
  return lastGood.values().some((entry) => entry.startsWith(last) && !entries.has(entry));
}

async function readEntries(file: ListFile, quietMs: number, lastGood?: Entries): Promise<Entries> {
  const { bytes, changedAt } = await readBytes(file);
  const entries = await parseListBytes(bytes, { ...file, name: basename(file.path) });
  if (lastGood === undefined || lastGood.isSubsetOf(entries)) return entries;

  const unchangedMs = Math.max(0, Date.now() - changedAt);
  if (unchangedMs < quietMs) await delay(quietMs - unchangedMs);
  if (isCutOff(bytes, entries, lastGood)) {
    throw new ListError('seems cut off within its last entry. If it is whole, add a line break');
  }
  return entries;
}

async function readIfChanged(file: ListFile, quietMs: number, before?: Reading): Promise<Reading> {
  const version = await versionOf(file);
  if (before?.version === version) return before;
  const lastGood = before?.lastGood;
  let result: Entries | ListError;
  try {
    result = await readEntries(file, quietMs, lastGood).catch(returnListError);
  } catch (error) {
    // The cause may pass, as when the process is out of file descriptors, so no version is kept.
    return { file, result: new ListError(unreadableCause(error as Error)), lastGood };
  }
  if (version !== (await versionOf(file))) {
    return { file, result: before?.result ?? new ListError('is being written'), lastGood };
  }
  return { file, version, result, lastGood: result instanceof ListError ? lastGood : result };
}

/** The list files of one rule set and of the sets that are reloaded from it. */
export class ListFiles {
  readonly #quietMs: number;
  #readings = new Map<string, Reading>();

  constructor(quietMs = QUIET_MS) {
    this.#quietMs = quietMs;
  }

  /** Brings these files up to date, one at a time to bound the memory, and forgets all others. */
  async refresh(files: readonly ListFile[]): Promise<void> {
    const readings = new Map<string, Reading>();
    for (const file of files) {
      const key = JSON.stringify(file);
      if (readings.has(key)) continue;
      readings.set(key, await readIfChanged(file, this.#quietMs, this.#readings.get(key)));
    }
    this.#readings = readings;
  }

  /** The entries of a file that the last `refresh` was given, or why it cannot be read. */
  get(file: ListFile): Entries | ListError {
    return this.#readings.get(JSON.stringify(file))!.result;
  }

  async haveChanged(): Promise<boolean> {
    for (const { file, version } of this.#readings.values()) {
      if (version !== (await versionOf(file))) return true;
    }
    return false;
  }
}
