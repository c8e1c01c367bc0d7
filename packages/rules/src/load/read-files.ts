import { isUtf8 } from 'node:buffer';
import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { RuleError } from '../problem.ts';

export const MAX_RULE_FILE_BYTES = 16 * 1024 * 1024;

export interface RuleFile {
  readonly name: string;
  readonly text: string;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file or directory',
  EACCES: 'permission denied',
};

export function unreadable(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    throw RuleError.inFile(path, `cannot be read: ${CAUSES[error.code ?? ''] ?? error.message}`);
  };
}

/** UTF-8, or the UTF-16 with a byte order mark that Windows PowerShell writes. */
function decode(bytes: Buffer, name: string): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  const lines = bytes.toString('latin1').split('\n');
  const bad = lines.findIndex(
    (line) => line.includes('\0') || !isUtf8(Buffer.from(line, 'latin1')),
  );
  throw RuleError.inFile(name, 'this is not UTF-8 text. Save the file as UTF-8', bad + 1);
}

async function readOne(name: string): Promise<RuleFile> {
  if ((await stat(name).catch(unreadable(name))).size > MAX_RULE_FILE_BYTES) {
    throw RuleError.inFile(
      name,
      `is larger than ${MAX_RULE_FILE_BYTES} bytes. Split it into several files`,
    );
  }
  return { name, text: decode(await readFile(name).catch(unreadable(name)), name) };
}

/** The files that a path stands for. Hidden ones are Kubernetes' bookkeeping or an editor's. */
export async function listRuleFiles(path: string): Promise<string[]> {
  if (!(await stat(path).catch(unreadable(path))).isDirectory()) return [path];
  const entries = await readdir(path, { withFileTypes: true }).catch(unreadable(path));
  return entries
    .filter((entry) => !entry.isDirectory() && /^[^.].*\.(ya?ml|json)$/i.test(entry.name))
    .map(({ name }) => join(path, name))
    .sort();
}

/** Reads again if Kubernetes swaps the volume meanwhile, so that two versions never mix. */
export async function readRuleFiles(path: string): Promise<RuleFile[]> {
  const version = (): Promise<string> => readlink(join(path, '..data')).catch(() => '');
  for (;;) {
    const before = await version();
    try {
      const files: RuleFile[] = [];
      for (const name of await listRuleFiles(path)) files.push(await readOne(name));
      if (before === (await version())) return files;
    } catch (error) {
      if (before === (await version())) throw error;
    }
  }
}
