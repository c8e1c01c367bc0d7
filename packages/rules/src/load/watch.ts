/**
 * Editors and Kubernetes replace files rather than write to them, which ends a watch on the file
 * itself. So the directory is watched, and events only prompt a look at the files' metadata. A
 * timer prompts the same look, for file systems that send no events.
 */
import { statSync, watch } from 'node:fs';
import type { FSWatcher } from 'node:fs';
import { stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { listRuleFiles } from './read-files.ts';
import { loadRules } from './rule-set.ts';
import type { LoadOptions, RuleSet } from './rule-set.ts';

const POLL_MS = 2000;
/** Files must rest for this long, so that a write in progress is not taken for the new rules. */
const SETTLE_MS = 100;

export interface WatchOptions extends Pick<LoadOptions, 'gateway' | 'createDecoder'> {
  /** Called for the first rules, when `revision` or `skipped` changes, and after an error ends. */
  onLoad(ruleSet: RuleSet): void;
  /** Called once for each new fault. The rules last given to `onLoad` stay in force. */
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
    parts.push(`${name} ${file?.ino} ${file?.size} ${file?.mtimeNs} ${file?.ctimeNs}`);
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
  let fault: string | undefined;
  let loaded: string | undefined;
  let looking = false;
  let prompted = false;
  let closed = false;

  async function reload(): Promise<void> {
    const { gateway, createDecoder } = options;
    const ruleSet = await loadRules(path, { gateway, createDecoder, previous: current });
    const unchanged =
      ruleSet.revision === current?.revision && isDeepStrictEqual(ruleSet.skipped, current.skipped);
    if (closed || (fault === undefined && unchanged)) return;
    options.onLoad(ruleSet);
    current = ruleSet;
    fault = undefined;
  }

  async function look(): Promise<void> {
    const seen = await fingerprint(path);
    // A fault may pass with no change to the files, as when the process ran out of descriptors.
    if (seen === loaded && !fault?.includes('cannot be read')) return;
    if (current !== undefined) await delay(SETTLE_MS, undefined, { ref: false });
    if (seen !== (await fingerprint(path))) return void (prompted = true);
    loaded = seen;
    await reload().catch((error: Error) => {
      if (closed || error.message === fault) return;
      fault = error.message;
      options.onError(error);
    });
  }

  function prompt(): void {
    prompted = looking;
    if (looking || closed) return;
    looking = true;
    void look().finally(() => {
      looking = false;
      if (prompted) setTimeout(prompt, SETTLE_MS).unref();
    });
  }

  const watcher = watchDirectory(path, prompt);
  const timer = setInterval(prompt, options.pollMs ?? POLL_MS).unref();
  prompt();
  return {
    close() {
      closed = true;
      clearInterval(timer);
      watcher?.close();
    },
  };
}
