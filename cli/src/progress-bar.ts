/** Shows how far a command has read: a bar on a terminal, and otherwise a line now and then. */
import type { Progress } from '@kafka-gatekeeper/jobs/source';

const TERMINAL_EVERY_MS = 200;
const LOG_EVERY_MS = 10_000;
const BAR_WIDTH = 24;
const CLEAR_LINE = '\r\x1b[K';

export interface ProgressBar extends Disposable {
  /** Call it before printing anything. The bar comes back by itself. */
  clear(): void;
}

function describe({ done, total }: Progress, detail: string, withBar: boolean): string {
  if (!total) return detail;
  const fraction = Math.min(done / total, 1);
  const bar = '█'.repeat(Math.floor(fraction * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  const words = `${Math.floor(fraction * 100)}% ${detail}`.trim();
  return withBar ? `${bar} ${words}` : words;
}

/** Draws on standard error until it is disposed of. `detail` gives words such as "7 records". */
export function showProgress(
  source: { progress(): Progress },
  detail: () => string = () => '',
  stream: NodeJS.WriteStream = process.stderr,
): ProgressBar {
  let isShown = false;

  function draw(): void {
    const text = describe(source.progress(), detail(), stream.isTTY);
    if (text === '') return;
    isShown = stream.isTTY;
    // A line that wraps could not be cleared.
    stream.write(isShown ? CLEAR_LINE + text.slice(0, (stream.columns || 80) - 1) : `${text}\n`);
  }

  function clear(): void {
    if (isShown) stream.write(CLEAR_LINE);
    isShown = false;
  }

  const timer = setInterval(draw, stream.isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS).unref();
  return {
    clear,
    [Symbol.dispose]() {
      clearInterval(timer);
      clear();
    },
  };
}
