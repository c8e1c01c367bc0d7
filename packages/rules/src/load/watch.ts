/**
 * Reloads rules when their files change. Editors and Kubernetes replace files rather than write to
 * them, which ends a watch on the file itself. So the directory is watched, and each event triggers
 * a comparison of the files' metadata. A timer does the same, for file systems that send no events
 * and for list files in other directories.
 */
import { statSync, watch } from 'node:fs';
import type { FSWatcher } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { ListFiles } from '../lists/list-files.ts';
import { fileVersion, listRuleFiles } from './read-files.ts';
import { listFilesOf, loadRules } from './rule-set.ts';
import type { LoadOptions, RuleSet } from './rule-set.ts';

const POLL_MS = 2000;
/** Files must stay unchanged for this long, so that a half-written file is not loaded. */
const SETTLE_MS = 100;

export interface WatchOptions extends Pick<LoadOptions, 'gateway'> {
  /**
   * Called for the first rules loaded, whenever their `revision` or `skipped` changes, and for the
   * first good load after an error.
   */
  onLoad(ruleSet: RuleSet): void;
  /** Called once for each new error. The rules last given to `onLoad` stay in force. */
  onError(error: Error): void;
  /** Rules that the caller has loaded already. `onLoad` is then called only for a change. */
  readonly current?: RuleSet;
  readonly pollMs?: number;
}

async function fingerprint(path: string): Promise<string> {
  const parts: string[] = [];
  const { files, nested } = await listRuleFiles(path).catch(() => ({ files: [], nested: [] }));
  for (const name of [...files, ...nested]) {
    const file = await stat(name, { bigint: true }).catch(() => undefined);
    parts.push(`${name} ${fileVersion(file)}`);
  }
  return parts.join('\n');
}

function watchDirectory(path: string, onEvent: () => void): FSWatcher | undefined {
  try {
    const directory = statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? path
      : dirname(path);
    return watch(directory, { persistent: false }, onEvent).on('error', onEvent);
  } catch {
    // The directory is gone or the system is out of watches. Polling covers both.
    return undefined;
  }
}

export function watchRules(path: string, options: WatchOptions): { close(): void } {
  let { current } = options;
  const listFiles = current ? listFilesOf(current) : new ListFiles();
  let lastError: string | undefined;
  let loaded: string | undefined;
  let checking = false;
  let checkAgain = false;
  let closed = false;

  async function reload(): Promise<void> {
    const ruleSet = await loadRules(path, {
      gateway: options.gateway,
      previous: current,
      listFiles,
    });
    const unchanged =
      ruleSet.revision === current?.revision && isDeepStrictEqual(ruleSet.skipped, current.skipped);
    if (closed || (lastError === undefined && unchanged)) return;
    options.onLoad(ruleSet);
    current = ruleSet;
    lastError = undefined;
  }

  async function reloadIfChanged(): Promise<void> {
    const seen = await fingerprint(path);
    // After a read error, unchanged files are tried again. Its cause may have passed, as when the
    // process ran out of file descriptors.
    const mayHavePassed = lastError?.includes('cannot be read');
    if (seen === loaded && !mayHavePassed && !(await listFiles.haveChanged())) return;
    if (current !== undefined) await delay(SETTLE_MS, undefined, { ref: false });
    if (seen !== (await fingerprint(path))) {
      checkAgain = true;
      return;
    }
    loaded = seen;
    await reload().catch((error: Error) => {
      if (closed || error.message === lastError) return;
      lastError = error.message;
      options.onError(error);
    });
  }

  function checkFiles(): void {
    checkAgain = checking;
    if (checking || closed) return;
    checking = true;
    void reloadIfChanged().finally(() => {
      checking = false;
      if (checkAgain) setTimeout(checkFiles, SETTLE_MS).unref();
    });
  }

  const watcher = watchDirectory(path, checkFiles);
  const timer = setInterval(checkFiles, options.pollMs ?? POLL_MS).unref();
  checkFiles();
  return {
    close() {
      closed = true;
      clearInterval(timer);
      watcher?.close();
    },
  };
}
