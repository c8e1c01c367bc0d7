import { promisify } from 'node:util';
import zlib from 'node:zlib';
import { LimitError, messageOf, WireError } from '../errors.ts';
import { compressLz4, decompressLz4 } from './lz4-frame.ts';
import { compressSnappy, decompressSnappy } from './snappy.ts';
import { splitZstdFrames } from './zstd-frames.ts';

export type Compression = 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd';

const gzip = promisify(zlib.gzip);
const gunzip = promisify(zlib.gunzip);
const zstdCompress = promisify(zlib.zstdCompress);
const zstdDecompress = promisify(zlib.zstdDecompress);

/**
 * Decompresses the input, and throws a LimitError as soon as the output would pass `maxBytes`.
 * Uncompressed input is returned whatever its size.
 */
export function decompress(compression: Compression, input: Buffer, maxBytes: number): Buffer {
  try {
    switch (compression) {
      case 'none':
        return input;
      case 'gzip':
        return zlib.gunzipSync(input, zlibOptions(input, maxBytes));
      case 'snappy':
        return decompressSnappy(input, maxBytes);
      case 'lz4':
        return decompressLz4(input, maxBytes);
      case 'zstd':
        return decompressZstd(input, maxBytes);
    }
  } catch (error) {
    throw explain(error, compression, maxBytes);
  }
}

/** Does what `decompress` does, but runs gzip and zstd, the slow codecs, on the thread pool. */
export async function decompressInBackground(
  compression: Compression,
  input: Buffer,
  maxBytes: number,
): Promise<Buffer> {
  if (compression !== 'gzip' && compression !== 'zstd') {
    return decompress(compression, input, maxBytes);
  }
  try {
    if (compression === 'gzip') return await gunzip(input, zlibOptions(input, maxBytes));
    const parts: Buffer[] = [];
    let left = maxBytes;
    for (const frame of splitZstdFrames(input)) {
      parts.push(await zstdDecompress(frame, zlibOptions(frame, left)));
      left -= parts.at(-1)!.length;
    }
    return join(parts, left);
  } catch (error) {
    throw explain(error, compression, maxBytes);
  }
}

export function compress(compression: Compression, input: Buffer): Buffer {
  switch (compression) {
    case 'none':
      return input;
    case 'gzip':
      return zlib.gzipSync(input);
    case 'snappy':
      return compressSnappy(input);
    case 'lz4':
      return compressLz4(input);
    case 'zstd':
      return zlib.zstdCompressSync(input);
  }
}

export async function compressInBackground(
  compression: Compression,
  input: Buffer,
): Promise<Buffer> {
  if (compression === 'gzip') return gzip(input);
  return compression === 'zstd' ? zstdCompress(input) : compress(compression, input);
}

function decompressZstd(input: Buffer, maxBytes: number): Buffer {
  let left = maxBytes;
  const parts = splitZstdFrames(input).map((frame) => {
    const part = zlib.zstdDecompressSync(frame, zlibOptions(frame, left));
    left -= part.length;
    return part;
  });
  return join(parts, left);
}

function join(parts: Buffer[], bytesLeft: number): Buffer {
  if (bytesLeft < 0) throw new LimitError();
  return parts.length === 1 ? parts[0]! : Buffer.concat(parts);
}

function zlibOptions(
  input: Buffer,
  maxBytes: number,
): { chunkSize: number; maxOutputLength: number } {
  // zlib avoids a copy if the output fits one chunk, and JSON seldom shrinks more than twelvefold.
  const chunkSize = Math.min(Math.max(input.length * 12, 4096), 1 << 20);
  return { chunkSize, maxOutputLength: Math.max(maxBytes, 1) };
}

function explain(error: unknown, compression: Compression, maxBytes: number): WireError {
  // The decoders throw a LimitError with no message when the output is too large, because some know
  // only what is left of the limit. Any other LimitError already has its message.
  if (error instanceof LimitError && error.message) return error;
  const tooLarge = (error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE';
  return tooLarge || error instanceof LimitError
    ? new LimitError(`expands past ${maxBytes} bytes`)
    : new WireError(`is not valid ${compression}: ${messageOf(error)}`);
}
