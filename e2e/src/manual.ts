/** The examples in the README and the docs, for the tests that run them. */
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './paths.ts';

export const PAGES = globSync(['*.md', 'docs/**/*.md', 'packages/*/README.md'], {
  cwd: ROOT,
}).sort();

/** `language` is a regular expression. */
export function codeBlocks(page: string, language: string): string[] {
  const fenced = new RegExp(`^\`\`\`(?:${language})\\n(.*?)^\`\`\``, 'gms');
  return [...readFileSync(join(ROOT, page), 'utf8').matchAll(fenced)].map(([, body]) => body!);
}

/** A page's shell commands that match, without comments. */
export function commandsOf(page: string, wanted: RegExp): string[] {
  const script = codeBlocks(page, 'sh').join('').replaceAll('\\\n', '');
  return (script.match(/^.+$/gm) ?? [])
    .map((command) => command.replace(/ +(#.*|&)$/, ''))
    .filter((command) => wanted.test(command));
}
