import { keepStrictest } from '@kafka-gatekeeper/crds';
import { ownerLabel } from '@kafka-gatekeeper/service';
import type { QualitySample } from '@kafka-gatekeeper/stored';
import type { ProduceOutcome } from '../extension.ts';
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
    violations: keepStrictest(bad.verdict.violations, MAX_VIOLATIONS).map(
      ({ rule, check, reason, owner, message }) => {
        return { rule, check, reason, owner: ownerLabel(owner), message: message.slice(0, 1024) };
      },
    ),
    contents: contentsOf(bad),
  };
}

/**
 * The start of a bad record's value, if a violated rule has `samples`. Having a copy of the record
 * does not permit showing it, because copies are also kept for dead letters.
 */
function contentsOf({ verdict, copy }: BadRecord): QualitySample['contents'] {
  let strictest: { rule: string; maxBytes: number } | undefined;
  for (const { rule, source } of verdict.violations) {
    const maxBytes = source.spec.samples?.maxBytes ?? Infinity;
    if (maxBytes < (strictest?.maxBytes ?? Infinity)) strictest = { rule, maxBytes };
  }
  if (!strictest || !copy?.value) return undefined;
  const cut = copy.value.length > strictest.maxBytes;
  // In stream mode, TextDecoder leaves out a last character whose bytes were cut in two.
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const text = decoder.decode(copy.value.subarray(0, strictest.maxBytes), { stream: cut });
  return { rule: strictest.rule, text, bytes: copy.value.length, cut };
}
