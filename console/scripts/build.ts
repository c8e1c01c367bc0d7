/** Bundles the web app into dist/console/, and the playground's worker into dist/. */
import { readFileSync, writeFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';

const absWorkingDir = resolve(import.meta.dirname, '..');
const outdir = resolve(absWorkingDir, '../dist/console');

/**
 * React is CommonJS, so esbuild would copy its exports for each of 300 importing modules at every
 * page load. This plugin sends all imports through one ES module.
 */
const reactOnce: Plugin = {
  name: 'react-once',
  setup(bundler) {
    bundler.onResolve({ filter: /^react(\/jsx-runtime)?$/ }, ({ path, kind, namespace }) =>
      kind === 'import-statement' && namespace === 'file' ? { path, namespace: 'once' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'once' }, ({ path }) => ({
      contents: `export * from '${path}'; export { default } from '${path}';`,
      resolveDir: absWorkingDir,
    }));
  },
};

const [{ metafile }] = await Promise.all([
  build({
    absWorkingDir,
    entryPoints: { console: 'web/main.tsx', icon: 'web/icon.svg' },
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    entryNames: '[name]-[hash]',
    assetNames: '[name]-[hash]',
    publicPath: '/assets',
    loader: { '.woff2': 'file', '.svg': 'copy' },
    define: { 'process.env.NODE_ENV': '"production"' },
    plugins: [reactOnce],
    metafile: true,
    logLevel: 'warning',
  }),
  build({
    absWorkingDir,
    entryPoints: ['server/rules/worker.ts'],
    outfile: '../dist/playground-worker.js',
    bundle: true,
    format: 'esm',
    platform: 'node',
    logLevel: 'warning',
    // Bundled CommonJS libraries call require() for Node's own modules.
    banner: {
      js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
    },
  }),
]);

// The web app may take types from the server, but no code.
const serverFile = Object.keys(metafile.inputs).find((path) => path.startsWith('server/'));
if (serverFile) throw new Error(`the web app bundles ${serverFile}. Use "import type" for it`);

// index.html names its assets by patterns such as "/assets/*.js". Each `*` is replaced by the built
// file's name, which includes a hash.
const outputs = Object.keys(metafile.outputs).map((path) => basename(path));
const page = readFileSync(`${absWorkingDir}/web/index.html`, 'utf8').replaceAll(
  /\*(\.\w+)/g,
  (_, extension: string) => outputs.find((name) => name.endsWith(extension))!,
);
writeFileSync(`${outdir}/index.html`, page);
