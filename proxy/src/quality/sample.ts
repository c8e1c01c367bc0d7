import type { QualitySample } from '@kafka-gatekeeper/stored';
import type { ProduceOutcome } from '../extension.ts';
import { ownerLabel } from '../metrics/record-counts.ts';
import type { BadRecord, BatchResult } from '../produce/batch-result.ts';

const MAX_VIOLATIONS = 16;

export function sampleOf(
  { topic, partition }: BatchResult,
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
    violations: bad.verdict.violations
      .slice(0, MAX_VIOLATIONS)
      .map(({ rule, check, reason, owner, message }) => {
        return { rule, check, reason, owner: ownerLabel(owner), message: message.slice(0, 1024) };
      }),
    contents: contentsOf(bad),
  };
}

/** A copy may exist for dead letters alone. Only `samples` on a violated rule lets it be shown. */
function contentsOf({ verdict, copy }: BadRecord): QualitySample['contents'] {
  const [strictest] = verdict.violations
    .flatMap(({ rule, source }) => (source.spec.samples ? [{ rule, ...source.spec.samples }] : []))
    .sort((a, b) => a.maxBytes - b.maxBytes);
  if (!strictest || !copy?.value) return undefined;
  const cut = copy.value.length > strictest.maxBytes;
  // As a stream, the decoder leaves out a character that the cut has split.
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const text = decoder.decode(copy.value.subarray(0, strictest.maxBytes), { stream: cut });
  return { rule: strictest.rule, text, bytes: copy.value.length, cut };
}
