/** Turns a record's bytes into what a person can read. */
import { isUtf8 } from 'node:buffer';
import type { RecordFilter } from '@kafka-gatekeeper/rules';
import { Malformed, ROOT_SLOT, Unchecked, type RecordView } from '@kafka-gatekeeper/serde';
import type { FoundRecord, ShownBytes } from './schemas.ts';

export function contentsOf(view: RecordView): Record<'key' | 'value', Buffer | null> {
  const part = (start: number, length: number): Buffer | null =>
    length < 0 ? null : view.bytes.subarray(start, start + length);
  return {
    key: part(view.keyStart, view.keyLength),
    value: part(view.valueStart, view.valueLength),
  };
}

function showBytes(bytes: Buffer): ShownBytes {
  const text = bytes.toString();
  const isText = isUtf8(bytes) && !/[^\P{Cc}\t\n\r]/u.test(text);
  return isText
    ? { encoding: 'text', text }
    : { encoding: 'base64', text: bytes.toString('base64') };
}

function showPart(
  part: 'key' | 'value',
  view: RecordView,
  decoders: RecordFilter['decoders'],
): ShownBytes | null {
  const decoded = decoders[part].decode(view);
  if (decoded === undefined) return null;
  const plain = (): ShownBytes => showBytes(contentsOf(view)[part]!);
  if (decoded instanceof Unchecked) return { ...plain(), problem: decoded.cause };
  if (decoded instanceof Malformed) {
    const problem = decoded.cause;
    if (decoded.fields) return { encoding: 'json', text: decoded.fields.text(ROOT_SLOT), problem };
    // Most keys are plain text, which is no fault.
    const shown = plain();
    return part === 'key' && shown.encoding === 'text' ? shown : { ...shown, problem };
  }
  // A key is shown as `kafka.key` gives it, so that it can be pasted into a search.
  if (part === 'key' && !decoded.isBinary) return plain();
  const text = part === 'key' ? decoded.read(ROOT_SLOT, 'string') : undefined;
  if (text !== undefined) return { encoding: 'text', text };
  return { encoding: 'json', text: decoded.text(ROOT_SLOT) };
}

export function showRecord(
  view: RecordView,
  decoders: RecordFilter['decoders'],
  mostCharacters: number,
): Pick<FoundRecord, 'timestamp' | 'key' | 'headers' | 'value'> {
  function cut(shown: ShownBytes | null): ShownBytes | null {
    if (shown === null || shown.text.length <= mostCharacters) return shown;
    return { ...shown, text: shown.text.slice(0, mostCharacters).toWellFormed(), truncated: true };
  }
  return {
    timestamp: view.timestamp,
    key: cut(showPart('key', view, decoders)),
    headers: view
      .headers()
      .map(({ key, value }) => ({ key, value: cut(value && showBytes(value)) })),
    value: cut(showPart('value', view, decoders)),
  };
}
