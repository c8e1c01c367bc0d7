import type { RecordVerdict } from '../verdict.ts';
import { camelCase } from './to-readable.ts';

const WRAPPED_UNION = /:\s*\{\s*"(boolean|int|long|float|double|bytes|string|\w+(\.\w+)+)"\s*:/;

/** For a record with no schema at hand: the format whose own JSON would explain its violations. */
export function likelyJsonForm(
  text: string,
  { violations }: RecordVerdict,
): 'Avro' | 'Protobuf' | undefined {
  const unread = violations.filter(({ reason }) => reason === 'missing' || reason === 'type');
  if (unread.length > 0 && WRAPPED_UNION.test(text)) return 'Avro';
  const names = unread.flatMap(({ check }) => check.split(/\W+/));
  const isRenamed = (name: string): boolean =>
    name.includes('_') && text.includes(`"${camelCase(name)}"`);
  return names.some(isRenamed) ? 'Protobuf' : undefined;
}
