/** The console's own files, as the build leaves them beside the command. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Hono } from 'hono';
import { getMimeType } from 'hono/utils/mime';

interface File {
  plain: Buffer<ArrayBuffer>;
  gzipped?: Buffer<ArrayBuffer>;
}

export function pageRoutes(directory = join(import.meta.dirname, 'console')): Hono {
  if (!existsSync(directory))
    throw new Error(`${directory} is missing: run make build, or pass --no-console`);
  const files = new Map<string, File>(
    readdirSync(directory).map((name) => [name, { plain: readFileSync(join(directory, name)) }]),
  );
  return new Hono().get('*', (context) => {
    // Any other path is a view, which the page's own router knows or not.
    const asset = /^\/assets\/(.*)/.exec(context.req.path)?.[1];
    const name = asset ?? 'index.html';
    const file = files.get(name);
    if (!file) return context.notFound();
    context.header('Content-Type', getMimeType(name) ?? 'application/octet-stream');
    // An asset's name holds its hash.
    context.header('Cache-Control', asset ? 'public, max-age=31536000, immutable' : 'no-cache');
    context.header('Vary', 'Accept-Encoding');
    if (!context.req.header('accept-encoding')?.includes('gzip')) return context.body(file.plain);
    context.header('Content-Encoding', 'gzip');
    return context.body((file.gzipped ??= gzipSync(file.plain)));
  });
}
