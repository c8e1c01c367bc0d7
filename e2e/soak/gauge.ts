/**
 * Measures a process: its memory and timers through probe.js, and its open files and sockets
 * through /proc.
 */
import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Child } from '../src/index.ts';
import type { Reading } from './verdict.ts';

const MIB = 1 << 20;

/** The NODE_OPTIONS that load probe.js into a process, so that it can be measured. */
export const PROBED = `--expose-gc --import=${pathToFileURL(join(import.meta.dirname, 'probe.js')).href}`;

function descriptors({ process: { pid } }: Child): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      // The descriptor was closed after the directory was listed.
      return [];
    }
  });
}

export class Gauge {
  readonly readings: Reading[] = [];
  readonly #child: Child;

  constructor(child: Child) {
    this.#child = child;
  }

  async read(): Promise<Reading> {
    this.#child.process.kill('SIGUSR2');
    const line = await this.#child.waitForLine(RegExp(`^{"reading":${this.readings.length + 1},`));
    const { heap, buffers, resident, timers } = JSON.parse(line) as Reading;
    const open = descriptors(this.#child);
    const sockets = open.filter((target) => target.startsWith('socket:')).length;
    const reading = {
      heap: heap / MIB,
      buffers: buffers / MIB,
      resident: resident / MIB,
      sockets,
      files: open.length - sockets,
      timers,
    };
    this.readings.push(reading);
    return reading;
  }
}
