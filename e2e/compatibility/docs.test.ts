import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseRules } from '@kafka-gatekeeper/rules';
import { codeBlocks, PAGES, ROOT } from '../src/index.ts';
import { flagsByCommand } from './commands.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const FLAGS = flagsByCommand();
const MAKEFILES = ['Makefile', ...globSync('e2e/*.mk', { cwd: ROOT })].map(read).join('\n');
const SURFACE = read('e2e/compatibility/surface.txt');

/** The anchors that GitHub gives a page's headings. A comment in a code block is no heading. */
function anchors(page) {
  const prose = read(page).replace(/^```.*?^```/gms, '');
  return prose.match(/(?<=^#+ ).*/gm).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** A page's relative links, each with the path from the repository's root that it leads to. */
function linksOf(page) {
  return (read(page).match(/(?<=\]\()(?!https?:)[^)\s]+/g) ?? []).map((link) => {
    const [file, anchor] = link.split('#');
    return { link, target: file ? join(dirname(page), file) : page, anchor };
  });
}

describe.each(PAGES)('%s', (page) => {
  const text = read(page);

  test('links only to files and headings that exist', () => {
    const broken = linksOf(page).filter(
      ({ target, anchor }) =>
        !existsSync(join(ROOT, target)) || (anchor && !anchors(target).includes(anchor)),
    );
    expect(broken).toEqual([]);
  });

  test('shows only resources that load', () => {
    for (const block of codeBlocks(page, 'yaml|json').filter((body) =>
      /kind: (GatekeeperRule|AuditPolicy)|"Topics"/.test(body),
    )) {
      const { rules, policies } = parseRules(block, page);
      expect(rules.length + policies.length).toBeGreaterThan(0);
    }
  });

  test('names only commands, flags, make targets and metrics that exist', () => {
    const lines = codeBlocks(page, 'sh|console').join('').replaceAll('\\\n', '').split('\n');
    const unknown = lines.flatMap((line) => {
      const [, words] = /^(?:\$ )?kafka-gatekeeper ([^|#]*)/.exec(line) ?? [];
      if (words === undefined) return [];
      const command = [...FLAGS.keys()].findLast((name) => `${words} `.startsWith(`${name} `));
      const known = [...(FLAGS.get(command) ?? []), '--help'];
      return command
        ? (words.match(/--[a-z-]+/g) ?? []).filter((flag) => !known.includes(flag))
        : [line];
    });
    const targets = text.match(/(?<=(?:^|`|\$\()make (?:-s )?)[a-z][a-z0-9-]+/gm) ?? [];
    unknown.push(...targets.filter((target) => !new RegExp(`^${target}:`, 'm').test(MAKEFILES)));
    const metrics = text.match(/kafka_gatekeeper_\w*[a-z]\b/g) ?? [];
    unknown.push(...metrics.filter((name) => !SURFACE.includes(`metric ${name}\n`)));
    expect(unknown).toEqual([]);
  });
});

test('the README links to the index, and the index to every page of the manual', () => {
  const targetsOf = (page) => linksOf(page).map(({ target }) => target);
  expect(targetsOf('README.md')).toContain('docs/README.md');
  const manual = PAGES.filter((page) => page.startsWith('docs/') && page !== 'docs/README.md');
  expect(manual.filter((page) => !targetsOf('docs/README.md').includes(page))).toEqual([]);
});

test('the architecture names only paths that exist', () => {
  const paths = read('docs/architecture.md').match(/(?<=`)[a-z0-9]+\/[\w./-]*(?=`)/g);
  expect(paths.length).toBeGreaterThan(50);
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test('every metric is documented', () => {
  const manual = PAGES.map(read).join('\n');
  const names = SURFACE.match(
    /(?<=^metric kafka_gatekeeper_(?:audit_|operator_)?)(?!audit_|operator_)\w+/gm,
  );
  expect(names.filter((name) => !manual.includes(name))).toEqual([]);
});

test("the README's rule is the file that its commands use", () => {
  expect(codeBlocks('README.md', 'yaml')).toEqual([read('examples/rules/billing.yaml')]);
});
