/** Parses the files of a rules path, but for those that the rules name as reference lists. */
import { hash } from 'node:crypto';
import { resolve } from 'node:path';
import { declaredLists, listFileOf } from '../lists/read-lists.ts';
import { parseFile, type ParsedFile } from './parse-file.ts';
import { STATES_RULES, type RuleFile } from './read-files.ts';

/** Parsed files in the order of their names, by a hash of each file's name and text. */
export type ParsedFiles = ReadonlyMap<string, ParsedFile>;

export function parseFiles(texts: readonly RuleFile[], known?: ParsedFiles): ParsedFiles {
  const results = new Map<RuleFile, [key: string, ParsedFile]>();
  const parse = (file: RuleFile): ParsedFile => {
    const key = hash('sha256', `${file.name}\0${file.text}`);
    const parsed = known?.get(key) ?? parseFile(file.text, file.name);
    results.set(file, [key, parsed]);
    return parsed;
  };

  // Only the rules can tell which other files are lists, so the files with rules come first.
  const withRules = texts.filter(({ text }) => STATES_RULES.test(text)).map(parse);
  if (withRules.every(({ problems }) => problems.length === 0)) {
    const lists = withRules.flatMap(({ entries }) => entries.flatMap(declaredLists));
    const listPaths = new Set(lists.map((list) => listFileOf(list)?.path));
    for (const file of texts) {
      if (!results.has(file) && !listPaths.has(resolve(file.name))) parse(file);
    }
  }
  const inOrder = texts.filter((file) => results.has(file));
  return new Map(inOrder.map((file) => results.get(file)!));
}
