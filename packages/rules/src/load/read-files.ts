import { isUtf8 } from 'node:buffer';
import type { BigIntStats } from 'node:fs';
import { readdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { problemAt, RuleError } from '../problem.ts';
import type { FileProblem } from '../problem.ts';

export const MAX_RULE_FILE_BYTES = 16 * 1024 * 1024;

export interface RuleFile {
  readonly name: string;
  readonly text: string;
}

export const STATES_RULES =
  /\bkind["']?\s*:\s*["']?(GatekeeperRule|AuditPolicy|RenderedShard)|\bTopics["']?\s*:/;
const NESTED =
  'rules in a subdirectory are not loaded. Move the file up to apply it, or start the name of its directory with a dot to leave it out';

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or directory',
  EACCES: 'permission denied',
};

export function unreadableCause(error: NodeJS.ErrnoException): string {
  return `cannot be read: ${CAUSES[error.code ?? ''] ?? error.message}`;
}

/** Makes a `catch` handler that says in plain words why a file cannot be read. */
export function throwUnreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw RuleError.inFile(path, unreadableCause(error));
  };
}

/** Text that changes whenever the file is written, replaced or removed. */
export function fileVersion(file: BigIntStats | undefined): string {
  return `${file?.ino} ${file?.size} ${file?.mtimeNs} ${file?.ctimeNs}`;
}

/** Decodes UTF-8, or the UTF-16 with a byte order mark that Windows PowerShell writes. */
export function decode(bytes: Buffer, name: string): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  const lines = bytes.toString('latin1').split('\n');
  const bad = lines.findIndex(
    (line) => line.includes('\0') || !isUtf8(Buffer.from(line, 'latin1')),
  );
  throw RuleError.inFile(name, 'this is not UTF-8 text. Save the file as UTF-8', bad + 1);
}

async function readBytes(name: string): Promise<Buffer> {
  if ((await stat(name).catch(throwUnreadable(name))).size > MAX_RULE_FILE_BYTES) {
    throw RuleError.inFile(
      name,
      `is larger than ${MAX_RULE_FILE_BYTES} bytes. Split it into several files`,
    );
  }
  return readFile(name).catch(throwUnreadable(name));
}

export interface RuleFileListing {
  readonly files: string[];
  /** The YAML and JSON files in subdirectories, which are not loaded. */
  nested: string[];
}

/**
 * Lists a directory's YAML and JSON files. Names that start with a dot are left out, such as
 * Kubernetes' `..data` and editors' temporary files.
 */
async function listDirectory(directory: string, visited: Set<string>): Promise<RuleFileListing> {
  const listing: RuleFileListing = { files: [], nested: [] };
  const real = await realpath(directory);
  if (visited.has(real)) return listing;
  visited.add(real);
  const names = (await readdir(directory)).filter((name) => !name.startsWith('.')).sort();
  for (const name of names) {
    const path = join(directory, name);
    // In a Kubernetes volume even a subdirectory is a symlink, so symlinks are followed.
    const isDirectory = (await stat(path).catch(() => undefined))?.isDirectory();
    if (isDirectory) {
      // An unreadable subdirectory, such as a volume's lost+found, is not meant for this program.
      const below = await listDirectory(path, visited).catch(() => undefined);
      listing.nested = listing.nested.concat(below?.files ?? [], below?.nested ?? []);
    } else if (/\.(ya?ml|json)$/i.test(name)) {
      listing.files.push(path);
    }
  }
  return listing;
}

/** Lists the rule files at a path, which is one file or a directory. */
export async function listRuleFiles(path: string): Promise<RuleFileListing> {
  const isDirectory = (await stat(path).catch(throwUnreadable(path))).isDirectory();
  if (!isDirectory) return { files: [path], nested: [] };
  return listDirectory(path, new Set()).catch(throwUnreadable(path));
}

/**
 * Throws a RuleError if any of these files from subdirectories defines rules, because the rules
 * would be silently ignored. Files without rules are allowed there.
 */
async function refuseNestedRules(names: readonly string[]): Promise<void> {
  const problems: FileProblem[] = [];
  for (const file of names) {
    const bytes = await readBytes(file).catch(() => undefined);
    // Removing the zero bytes lets the same pattern find ASCII words in UTF-16 text.
    if (!STATES_RULES.test(bytes?.toString('latin1').replaceAll('\0', '') ?? '')) continue;
    problems.push({ ...problemAt([], NESTED), file });
  }
  if (problems.length > 0) throw new RuleError(problems);
}

/**
 * Reads the rule files at a path. If Kubernetes updates the mounted volume meanwhile, all files are
 * read again, so that two versions never mix.
 */
export async function readRuleFiles(path: string): Promise<RuleFile[]> {
  const version = (): Promise<string> => readlink(join(path, '..data')).catch(() => '');
  for (;;) {
    const before = await version();
    try {
      const files: RuleFile[] = [];
      const listing = await listRuleFiles(path);
      await refuseNestedRules(listing.nested);
      for (const name of listing.files)
        files.push({ name, text: decode(await readBytes(name), name) });
      if (before === (await version())) return files;
    } catch (error) {
      if (before === (await version())) throw error;
    }
  }
}
