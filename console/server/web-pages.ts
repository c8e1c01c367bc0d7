/** Serves the web app's files, which the build puts in a directory beside the command. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { getMimeType } from 'hono/utils/mime';
import type { Router } from './http/router.ts';

interface WebFile {
  plain: Buffer<ArrayBuffer>;
  gzipped?: Buffer<ArrayBuffer>;
}

/** The web app's files by name. */
export type WebFiles = ReadonlyMap<string, WebFile>;

export function readWebFiles(): WebFiles {
  const directory = join(import.meta.dirname, 'console');
  if (!existsSync(directory))
    throw new Error(`${directory} is missing: run make build, or pass --no-console`);
  return new Map(
    readdirSync(directory).map((name) => [name, { plain: readFileSync(join(directory, name)) }]),
  );
}

/**
 * Serves the web app without a login. Its files hold no cluster data, and include the sign-in page.
 */
export function addWebPages(router: Router, files: WebFiles): void {
  router.plain({ method: 'get', path: '/*', permission: 'public' }, (context) => {
    // Every path outside /assets gets index.html, and the router in the browser picks the view.
    const asset = /^\/assets\/(.*)/.exec(context.req.path)?.[1];
    const name = asset ?? 'index.html';
    const file = files.get(name);
    if (!file) return context.notFound();
    context.header('Content-Type', getMimeType(name) ?? 'application/octet-stream');
    // An asset's name includes a hash of its contents, so browsers may keep it for ever.
    context.header('Cache-Control', asset ? 'public, max-age=31536000, immutable' : 'no-cache');
    context.header('Vary', 'Accept-Encoding');
    if (!context.req.header('accept-encoding')?.includes('gzip')) return context.body(file.plain);
    context.header('Content-Encoding', 'gzip');
    file.gzipped ??= gzipSync(file.plain);
    return context.body(file.gzipped);
  });
}
