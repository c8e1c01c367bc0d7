/** Compiles the scanner, and puts it beside the module that loads it: in the sources and in dist/. */
import { copyFileSync, globSync, statSync } from 'node:fs';

const OUTPUT = 'src/json/scanner.wasm';
/** WebAssembly pages have 64 KiB. This many hold all the regions of assembly/layout.ts. */
const MEMORY_PAGES = 144;

process.chdir(`${import.meta.dirname}/..`);
const changedAt = (file: string): number => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const sources = globSync(['assembly/*.ts', 'scripts/build.ts', 'package.json']);

if (sources.some((file) => changedAt(file) >= changedAt(OUTPUT))) {
  const { main } = await import('assemblyscript/asc');
  const { error } = await main(
    `assembly/scanner.ts --outFile ${OUTPUT} -O3 --noAssert --runtime stub --enable simd
     --initialMemory ${MEMORY_PAGES} --maximumMemory ${MEMORY_PAGES}`.split(/\s+/),
    { stdout: process.stdout, stderr: process.stderr },
  );
  if (error) throw error;
}
copyFileSync(OUTPUT, '../../dist/scanner.wasm');
