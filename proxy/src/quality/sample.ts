import { keepStrictest } from '@kafka-gatekeeper/crds';
import type { RecordView, TopicValidator } from '@kafka-gatekeeper/rules';
import { ownerLabel } from '@kafka-gatekeeper/service';
import type { QualitySample } from '@kafka-gatekeeper/stored';
import type { ProduceOutcome } from '../extension.ts';
import type { BadRecord, BatchResult } from '../produce/batch-result.ts';

const MAX_VIOLATIONS = 16;
const HEX_CHARACTERS_PER_BYTE = 3;
/** Binary formats have a control character or invalid UTF-8 among their first eight characters. */
const NOT_TEXT = /^.{0,7}(?![\t\n\r])[\p{Cc}\uFFFD]/su;
const BYTES_THAT_TELL = 32;

type Excerpt = Omit<NonNullable<QualitySample['contents']>, 'rule'>;
type RecordCopy = NonNullable<BadRecord['copy']>;

export function sampleOf(
  { topic, partition, validator }: BatchResult,
  bad: BadRecord,
  { fate, baseOffset }: ProduceOutcome,
  clientId: string | null,
): QualitySample {
  return {
    time: Date.now(),
    topic: topic.slice(0, 249),
    partition,
    offset: fate === 'stored' ? baseOffset + bad.index : null,
    refused: fate === 'refused',
    clientId: clientId?.slice(0, 256) ?? null,
    action: bad.verdict.action,
    violations: keepStrictest(bad.verdict.violations, MAX_VIOLATIONS).map(
      ({ rule, check, reason, owner, message }) => {
        return { rule, check, reason, owner: ownerLabel(owner), message: message.slice(0, 1024) };
      },
    ),
    contents: contentsOf(bad, validator),
  };
}

/**
 * The start of a bad record's value, as JSON if it decodes, if a violated rule has `samples`. Having
 * a copy of the record does not permit showing it, because copies are also kept for dead letters.
 */
function contentsOf(
  { verdict, copy }: BadRecord,
  validator: TopicValidator,
): QualitySample['contents'] {
  let strictest: { rule: string; maxBytes: number } | undefined;
  for (const { rule, source } of verdict.violations) {
    const maxBytes = source.spec.samples?.maxBytes ?? Infinity;
    if (maxBytes < (strictest?.maxBytes ?? Infinity)) strictest = { rule, maxBytes };
  }
  if (!strictest || !copy?.value) return undefined;
  const { rule, maxBytes } = strictest;
  const json = validator.readable(viewOf(copy.value, copy));
  if (json !== undefined) return { rule, ...asText(Buffer.from(json), maxBytes) };
  const start = copy.value.toString('utf8', 0, BYTES_THAT_TELL);
  return { rule, ...(NOT_TEXT.test(start) ? asHex : asText)(copy.value, maxBytes) };
}

function viewOf(value: Buffer, { headers, timestamp }: RecordCopy): RecordView {
  return {
    bytes: value,
    keyStart: 0,
    keyLength: -1,
    valueStart: 0,
    valueLength: value.length,
    timestamp,
    headers: () => headers,
  };
}

function asText(value: Buffer, maxBytes: number): Excerpt {
  const cut = value.length > maxBytes;
  // In stream mode, TextDecoder leaves out a last character whose bytes were cut in two.
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const text = decoder.decode(value.subarray(0, maxBytes), { stream: cut });
  return { text, bytes: value.length, cut };
}

/** Hex shows the schema id of a framed record, and the playground takes it as it is. */
function asHex(value: Buffer, maxBytes: number): Excerpt {
  const shown = value.subarray(0, Math.floor(maxBytes / HEX_CHARACTERS_PER_BYTE));
  const text = shown.toString('hex').replace(/..(?!$)/g, '$& ');
  return { text, bytes: value.length, cut: shown.length < value.length };
}
