/** Builds the reporter library, with its types, into dist/audit/. */
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
const out = join(root, '../../dist/audit');
const entry = join(root, 'src/reporter/index.ts');
mkdirSync(out, { recursive: true });

await build({
  entryPoints: [entry],
  outdir: out,
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
});

execFileSync(join(root, '../../node_modules/.bin/tsc'), ['-p', join(root, 'tsconfig.types.json')], {
  stdio: 'inherit',
});
writeFileSync(join(out, 'index.d.ts'), "export * from './types/reporter/index.js';\n");
copyFileSync(join(root, 'generated/report.schema.json'), join(out, 'report.schema.json'));
copyFileSync(join(root, 'test-vectors.json'), join(out, 'test-vectors.json'));
