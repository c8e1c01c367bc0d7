/** Bundles the command into dist/, which then runs with nothing but Node.js. */
import { execFileSync } from 'node:child_process';
import { chmodSync, globSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

process.chdir(`${import.meta.dirname}/..`);
rmSync('dist', { recursive: true, force: true });
mkdirSync('dist/bin', { recursive: true });

// A package that needs more than bundling, such as WebAssembly or web assets, has its own build
// script. Those scripts run first.
for (const step of globSync(['*/scripts/build.ts', 'packages/*/scripts/build.ts']).sort()) {
  execFileSync(process.execPath, [step], { stdio: 'inherit' });
}

// Each of the console's tasks runs in a worker thread, which needs a file of its own.
const tasks = globSync('console/server/**/*.task.ts').map((path) => [basename(path, '.ts'), path]);

await build({
  entryPoints: {
    'kafka-gatekeeper': 'cli/src/main.ts',
    'monitors-worker': 'auditor/src/monitors/worker.ts',
    ...Object.fromEntries(tasks),
  },
  outdir: 'dist',
  bundle: true,
  // Each subcommand loads only its own code, so the proxy does not carry the Kubernetes client.
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  // Bundled CommonJS libraries call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});

chmodSync('dist/kafka-gatekeeper.js', 0o755);
symlinkSync('../kafka-gatekeeper.js', 'dist/bin/kafka-gatekeeper');
