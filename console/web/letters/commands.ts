/** The commands that act on the letters which the page shows. */
import type { LetterList } from '../../server/letters/schemas.ts';

/**
 * Producers choose the owner's name, so it must stay one word in a shell. A terminal acts on a
 * control character even between quotes, so those are spelled as escapes.
 */
function shellWord(text: string): string {
  if (/^[\w./:@-]+$/.test(text)) return text;
  if (!/[\p{Cc}\p{Cf}]/u.test(text)) return `'${text.replaceAll("'", String.raw`'\''`)}'`;
  const bytes = [...new TextEncoder().encode(text)];
  return `$'${bytes.map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('')}'`;
}

export function commandsFor({
  query,
  topicPrefix,
  usesRegistry,
}: Pick<LetterList, 'query' | 'topicPrefix' | 'usesRegistry'>): Record<string, string> {
  const flag = (name: string, value: string | undefined): string[] =>
    value === undefined ? [] : [`--${name}=${shellWord(value)}`];
  const picks = [...flag('owner', query.owner), ...flag('check', query.check)];
  const flags = [
    '--upstream "$BOOTSTRAP" --rules rules.yaml',
    ...(usesRegistry ? ['--schema-registry "$REGISTRY"'] : []),
    ...flag('topic-prefix', topicPrefix === 'kafka-gatekeeper' ? undefined : topicPrefix),
    ...flag('source-topic', query.topic),
    ...picks,
  ].join(' ');
  const all = picks.length === 0 ? ' --all' : '';
  return {
    'Replay what passes now': `kafka-gatekeeper replay ${flags} --dry-run`,
    'Repair with an expression': `kafka-gatekeeper replay ${flags} --set 'FIELD=EXPR' --dry-run`,
    'Export to edit by hand': `kafka-gatekeeper dead-letters export ${flags} > letters.jsonl`,
    'Replay the edited file': `kafka-gatekeeper replay ${flags} --from letters.jsonl --dry-run`,
    Discard: `kafka-gatekeeper dead-letters discard ${flags}${all} --reason 'WHY' --dry-run`,
  };
}
