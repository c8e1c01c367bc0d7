/** Writes every file that is derived from a schema: `make generate`. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generatedFiles } from './generated-files.ts';

for (const [path, contents] of generatedFiles()) {
  const target = join(import.meta.dirname, '../..', path);
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(target, contents);
}
