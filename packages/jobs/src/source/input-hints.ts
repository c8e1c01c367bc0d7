/** Says what is likely wrong with the input, which would otherwise give a puzzling violation a line. */
import { isUtf8 } from 'node:buffer';
import { likelyJsonForm, type RecordVerdict } from '@kafka-gatekeeper/rules';
import { likelyEncoding } from '@kafka-gatekeeper/serde';
import type { FileFormat } from './file-source.ts';
import { CR_ALONE } from './json-lines.ts';

const TELLING_BYTES = 400;
/** The bytes in a full line of `base64`, of `openssl base64`, and of `xxd -p`. */
const WRAPPED_AT = { base64: [57, 48], hex: [30] };
const UNWRAPPED = { base64: 'base64 -w0', hex: "xxd -p | tr -d '\\n'" };

export const GIVE_BYTES =
  "the input holds bytes, not JSON Lines. For one record's bytes, pass --input raw. For more, put each on a line in base64, and pass --input base64";

function hintForJson(value: Buffer): string | undefined {
  if (value.includes('}\r{')) return CR_ALONE;
  const start = value.toString('latin1', 0, TELLING_BYTES);
  if (start.startsWith('```'))
    return 'the first line is a Markdown fence. Remove it, and the closing one';
  if (/^\s*(\/[/*]|#)/.test(start))
    return 'the first line is a comment, which JSON does not allow. Remove it';
  if (/^\s*[[{]/.test(start)) return undefined;
  const encoding = likelyEncoding(value.toString());
  if (encoding) return `the lines look like ${encoding}. If so, pass --input ${encoding}`;
  return !isUtf8(value) || /[^\P{Cc}\t]/u.test(value.toString()) ? GIVE_BYTES : undefined;
}

/** `value` is that of the first record, which is malformed. */
export function hintForInput(value: Buffer, format: FileFormat): string | undefined {
  if (format === 'json') return hintForJson(value);
  if (format === 'csv' || format === 'avro') return undefined;
  if (format === 'raw') {
    const encoding = likelyEncoding(value.toString());
    if (encoding) return `the input looks like ${encoding}. If so, pass --input ${encoding}`;
    return '--input raw takes all of the input for one record. With kcat, pass -c 1';
  }
  if (format === 'base64' && /^[\da-f]{8,}=*$/i.test(value.toString('base64').slice(0, -4)))
    return 'the lines look like hex. If so, pass --input hex';
  if (!WRAPPED_AT[format].includes(value.length)) return undefined;
  return `each line must hold one whole record. If they are wrapped, use: ${UNWRAPPED[format]}`;
}

/** For an invalid line that was read as plain JSON, because no Avro or Protobuf schema is at hand. */
export function hintForJsonForm(
  line: string,
  verdict: RecordVerdict,
  hasRegistry: boolean,
): string | undefined {
  const form = likelyJsonForm(line, verdict);
  if (form !== undefined) {
    const remedy = hasRegistry ? 'give the rule a schema.subject' : 'pass --schema-registry';
    return `the lines may be in ${form}'s own JSON, which is read by its schema. If so, ${remedy}`;
  }
  const hasSubject = verdict.violations.some(({ source }) => source.spec.schema?.subject);
  if (hasRegistry || !hasSubject) return undefined;
  return "the lines are read as plain JSON. To read them by their subject's schema, pass --schema-registry";
}
