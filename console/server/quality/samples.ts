/**
 * Decides how much of a sampled record a caller may see. The rules in force now apply, even if the
 * proxy sent more under earlier rules.
 */
import { qualifiedName } from '@kafka-gatekeeper/crds';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import type { QualitySample } from '@kafka-gatekeeper/stored';
import type { RecordAccess } from '../http/permissions.ts';
import type { ShownSample } from './sample-schemas.ts';

export function showSample(
  { contents, ...sample }: QualitySample,
  rules: RuleSet | undefined,
  recordAccess: RecordAccess,
): ShownSample {
  if (!contents) return sample;
  const violated = new Set([contents.rule, ...sample.violations.map(({ rule }) => rule)]);
  const maxBytesByRule = new Map<string, number>();
  for (const { metadata, spec } of rules?.forTopic(sample.topic)?.rules ?? []) {
    const name = qualifiedName(metadata);
    if (spec.samples && violated.has(name)) maxBytesByRule.set(name, spec.samples.maxBytes);
  }
  const [strictest] = [...maxBytesByRule].sort(([, a], [, b]) => a - b);
  if (!strictest) return { ...sample, hidden: { reason: 'no-rule', groups: [] } };

  // Unless the caller may see all samples, the contents go only to the teams of the owners that are
  // named by violated rules that allow samples.
  const owners = sample.violations
    .filter(({ rule }) => maxBytesByRule.has(rule))
    .map(({ owner }) => owner);
  if (!recordAccess.seesAll && !owners.some((owner) => recordAccess.isInTeamOf(owner))) {
    const groups = new Set(owners.flatMap((owner) => recordAccess.groupsOf(owner)));
    return { ...sample, hidden: { reason: 'not-in-team', groups: [...groups] } };
  }

  const [rule, maxBytes] = strictest;
  // The limit is compared with the value's original size. The text can be longer, because decoding
  // turns each invalid UTF-8 byte into three.
  if (contents.bytes <= maxBytes) return { ...sample, contents: { ...contents, rule } };
  const { read } = new TextEncoder().encodeInto(contents.text, new Uint8Array(maxBytes));
  const text = contents.text.slice(0, read);
  return { ...sample, contents: { rule, text, bytes: contents.bytes, cut: true } };
}
