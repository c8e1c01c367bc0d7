/** Writes the files that are generated and committed. A test fails when one is stale. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import asc from 'assemblyscript/asc';
import { z } from 'zod';
import { report } from '../src/schema.ts';

const root = join(import.meta.dirname, '..');

async function compileSummary(): Promise<string> {
  let binary: Uint8Array = new Uint8Array();
  const { error } = await asc.main(
    ['assembly/summary.ts', '--baseDir', root, '-O3', '--runtime', 'stub', '-o', 'summary.wasm'],
    {
      stderr: process.stderr,
      writeFile: (_name, contents) => void (binary = contents as Uint8Array),
    },
  );
  if (error) throw error;
  return Buffer.from(binary).toString('base64');
}

export async function generatedFiles(): Promise<Map<string, string>> {
  const schema = { title: 'Audit report', ...z.toJSONSchema(report, { io: 'input' }) };
  return new Map([
    [
      join(root, 'src/generated/summary-wasm.ts'),
      '// Generated from assembly/summary.ts by scripts/generate.ts.\n' +
        `export const SUMMARY_WASM: string =\n  '${await compileSummary()}';\n`,
    ],
    [join(root, 'generated/report.schema.json'), `${JSON.stringify(schema, null, 2)}\n`],
  ]);
}

if (import.meta.main) for (const [path, text] of await generatedFiles()) writeFileSync(path, text);
