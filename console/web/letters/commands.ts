/** The commands that act on the letters which the page shows. */
import type { LetterList } from '../../server/letters/schemas.ts';
import { shellWord } from '../ui/shell-word.ts';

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
