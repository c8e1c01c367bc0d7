/** What a person has typed into the playground. The tab keeps it while they look at other pages. */
import { useSessionStorage } from '@mantine/hooks';
import { use } from 'react';
import type { Trial } from '../../server/rules/schemas.ts';
import { SessionContext } from '../api/session.ts';

export interface Draft {
  rules: string;
  records: string;
  input: NonNullable<Trial['input']>;
  topic: string;
  key: string;
  headers: string;
}

export const EMPTY_DRAFT: Draft = {
  rules: '',
  records: '',
  input: 'json',
  topic: '',
  key: '',
  headers: '',
};

interface KeptDraft {
  draft: Draft;
  isEdited: boolean;
  edit: (changes: Partial<Draft>) => void;
  startOver: () => void;
}

/** Only the edits are kept, so a rule that nobody has touched follows the one in force. */
export function useDraft(name: string, start: Draft): KeptDraft {
  const { user } = use(SessionContext);
  const [edits, setEdits] = useSessionStorage<Partial<Draft>>({
    key: JSON.stringify(['playground', user?.name, name]),
    defaultValue: {},
    getInitialValueInEffect: false,
  });
  return {
    draft: { ...start, ...edits },
    isEdited: Object.keys(edits).length > 0,
    edit: (changes) => setEdits((earlier) => ({ ...earlier, ...changes })),
    startOver: () => setEdits({}),
  };
}
