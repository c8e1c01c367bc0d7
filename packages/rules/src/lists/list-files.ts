/** Reads list files, and parses each again only when it has changed. */
import { readFile, realpath, stat } from 'node:fs/promises';
import { basename, sep } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { ListSource } from '@kafka-gatekeeper/crds';
import { fileVersion, unreadableCause } from '../load/read-files.ts';
import { parseListBytes } from './parse-list.ts';
import { ListError, returnListError, type Entries } from './reference-lists.ts';

const MAX_LIST_FILE_BYTES = 16 * 1024 * 1024;
/**
 * A file that is still being written looks like a shorter list, which would fail good records. So a
 * file that has lost entries must stay unchanged for this long before it counts.
 */
const QUIET_MS = 2000;
/**
 * Once one team's files have taken this much, no more of them are read, so that the team cannot use
 * up the memory or the start-up time of a proxy that serves other teams too.
 */
const FOLDER_BUDGET = { bytes: 32 * 1024 * 1024, entries: 1_000_000 };
const OVER_BUDGET = new ListError(
  "is not read, because the namespace's other list files already have 32 MiB or 1,000,000 entries",
);

export interface ListFile extends Pick<ListSource, 'column' | 'columnNumber'> {
  readonly path: string;
  /** A folder that the file may not leave through a symbolic link. */
  readonly confinedTo?: string;
}

/** What a file's metadata says, before the file is read. */
interface FileState {
  /** Changes whenever the file does. */
  readonly version: string;
  readonly bytes: number;
  /** When the file will have been unchanged for long enough, in epoch milliseconds. */
  readonly quietAt: number;
  /** The path without symbolic links, or why the file cannot be read. */
  readonly path: string | ListError;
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

async function stateOf(file: ListFile, quietMs = 0): Promise<FileState> {
  const unreadable = (cause: string): FileState => {
    return { version: cause, bytes: 0, quietAt: 0, path: new ListError(cause) };
  };
  const path = await locate(file);
  if (path === undefined) return unreadable('no such file in the mounted volume');
  const stats = await stat(path, { bigint: true }).catch(unreadableCause);
  if (typeof stats === 'string') return unreadable(stats);
  // Reading a pipe or a device could wait for ever, and hold up every later reload.
  if (!stats.isFile()) return unreadable('is not a regular file');
  if (stats.size > MAX_LIST_FILE_BYTES) {
    return unreadable(`is larger than ${MAX_LIST_FILE_BYTES / 2 ** 20} MiB`);
  }
  // The clock of a file server may be ahead of this machine's.
  const quietAt = Math.min(Number(stats.ctimeMs), Date.now()) + quietMs;
  return { version: fileVersion(stats), bytes: Number(stats.size), quietAt, path };
}

/** Whether the file ends, with no line break, in the first part of an entry that it has lost. */
function isCutOff(bytes: Buffer, entries: Entries, lastGood: Entries): boolean {
  const last = [...entries].at(-1)!;
  if (entries.size > lastGood.size || lastGood.has(last)) return false;
  if (!bytes.subarray(-Buffer.byteLength(last)).equals(Buffer.from(last))) return false;
  return lastGood.values().some((entry) => entry.startsWith(last) && !entries.has(entry));
}

async function readEntries(file: ListFile, state: FileState, lastGood?: Entries): Promise<Entries> {
  if (state.path instanceof ListError) throw state.path;
  const bytes = await readFile(state.path);
  const entries = await parseListBytes(bytes, { ...file, name: basename(file.path) });
  if (lastGood === undefined || lastGood.isSubsetOf(entries)) return entries;

  await delay(Math.max(0, state.quietAt - Date.now()));
  if (isCutOff(bytes, entries, lastGood)) {
    throw new ListError('seems cut off within its last entry. If it is whole, add a line break');
  }
  return entries;
}

async function readIfChanged(file: ListFile, state: FileState, before?: Reading): Promise<Reading> {
  const { version } = state;
  if (before?.version === version && before.result !== OVER_BUDGET) return before;
  const lastGood = before?.lastGood;
  let result: Entries | ListError;
  try {
    result = await readEntries(file, state, lastGood).catch(returnListError);
  } catch (error) {
    // The cause may pass, as when the process is out of file descriptors, so no version is kept.
    return { file, result: new ListError(unreadableCause(error as Error)), lastGood };
  }
  if (version !== (await stateOf(file)).version) {
    return { file, result: before?.result ?? new ListError('is being written'), lastGood };
  }
  return { file, version, result, lastGood: result instanceof ListError ? lastGood : result };
}

const keyOf = (file: ListFile): string => JSON.stringify(file);

/** The list files of one rule set and of the sets that are reloaded from it. */
export class ListFiles {
  readonly #quietMs: number;
  #readings = new Map<string, Reading>();

  constructor(quietMs = QUIET_MS) {
    this.#quietMs = quietMs;
  }

  /** Brings these files up to date, one at a time to bound the memory, and forgets all others. */
  async refresh(files: readonly ListFile[]): Promise<void> {
    // All states are taken first, so that the files' waits for quiet overlap.
    const states = new Map<string, [ListFile, FileState]>();
    for (const file of files) states.set(keyOf(file), [file, await stateOf(file, this.#quietMs)]);

    const readings = new Map<string, Reading>();
    const usage = new Map<string | undefined, typeof FOLDER_BUDGET>();
    for (const [key, [file, state]] of states) {
      const used = usage.get(file.confinedTo) ?? { bytes: 0, entries: 0 };
      if (used.bytes >= FOLDER_BUDGET.bytes || used.entries >= FOLDER_BUDGET.entries) {
        readings.set(key, { file, version: state.version, result: OVER_BUDGET });
        continue;
      }
      const reading = await readIfChanged(file, state, this.#readings.get(key));
      readings.set(key, reading);
      used.bytes += state.bytes;
      used.entries += reading.lastGood?.size ?? 0;
      if (file.confinedTo !== undefined) usage.set(file.confinedTo, used);
    }
    this.#readings = readings;
  }

  /** The entries of a file that the last `refresh` was given, or why it cannot be read. */
  get(file: ListFile): Entries | ListError {
    return this.#readings.get(keyOf(file))!.result;
  }

  async haveChanged(): Promise<boolean> {
    for (const { file, version } of this.#readings.values()) {
      if (version !== (await stateOf(file)).version) return true;
    }
    return false;
  }
}
