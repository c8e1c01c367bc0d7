/** Installs what tests need into .tools/, on first use. After that they need no network. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from './child.ts';
import { ROOT, toolsDirectory } from './paths.ts';
import { removeAtExit } from './reaper.ts';

const installing = new Map<string, Promise<unknown>>();

async function unlessPresent(path: string, install: () => Promise<unknown>): Promise<string> {
  if (!installing.has(path) && !existsSync(path)) installing.set(path, install());
  await installing.get(path);
  return path;
}

/** The path of a compiler or runtime that is new enough. */
export function tool(name: 'java' | 'mvn' | 'go' | 'python3'): Promise<string> {
  return unlessPresent(join(toolsDirectory(), 'bin', name), () =>
    run(join(ROOT, 'scripts/toolchain'), [name]),
  );
}

/**
 * A directory that `fill` has built from the files `sources`. It is named after their content,
 * so an edit builds a new one, and it appears only when whole, so parallel runs may race.
 */
export async function installed(
  name: string,
  sources: string[],
  fill: (directory: string) => Promise<unknown>,
): Promise<string> {
  const hash = createHash('sha256');
  for (const source of sources) hash.update(await readFile(source));
  const directory = join(toolsDirectory(), `${name}-${hash.digest('hex').slice(0, 8)}`);

  return unlessPresent(directory, async () => {
    console.error(`Installing ${name} into .tools/ (first run only)`);
    const draft = await mkdtemp(`${directory}.draft-`);
    removeAtExit(draft);
    await fill(draft);
    await rename(draft, directory).catch((error: unknown) => {
      if (!existsSync(directory)) throw error;
    });
  });
}

/** The interpreter of a Python environment that has what the file `requirements` lists. */
export async function installedPython(name: string, requirements: string): Promise<string> {
  const environment = await installed(name, [requirements], async (directory) => {
    await run(await tool('python3'), ['-m', 'venv', directory]);
    await run(join(directory, 'bin/python'), ['-m', 'pip', 'install', '-q', '-r', requirements]);
  });
  return join(environment, 'bin/python');
}
