/** What every page that reads records shows around a read: progress, Cancel, and a missing grant. */
import { Button, Progress } from '@mantine/core';
import { use, type ReactNode } from 'react';
import { SessionContext } from '../api/session.ts';
import type { ReadState } from '../api/use-read.ts';
import { Empty, Notice } from '../ui/blocks.tsx';
import { formatCount } from '../ui/format.ts';
import { OtherError } from '../ui/forms.tsx';
import { tokenGrantFlag } from './grant-flag.ts';

interface ReadStatusProps {
  read: ReadState<unknown> & { cancel: () => void };
  /** The form's fields that show their own errors. */
  fields?: string[];
}

export function ReadStatus({ read, fields }: ReadStatusProps): ReactNode {
  if (read.status === 'cancelled') return <Notice tone="info" title="The read was cancelled." />;
  if (read.status !== 'running') return <OtherError error={read.error} fields={fields} />;
  const { done = 0, total } = read.progress ?? {};
  const text = total ? `Read ${formatCount(done)} of ${formatCount(total)} offsets` : 'Reading…';
  return (
    <div className="card card-body row">
      <Progress value={total ? (100 * done) / total : 0} aria-label="Progress" flex={1} miw={120} />
      <span className="muted">{text}</span>
      <Button variant="default" onClick={read.cancel}>
        Cancel
      </Button>
    </div>
  );
}

/** Shows its children only to a caller who may read some records. The server checks the topic. */
export function NeedsGrant({ children }: { children: ReactNode }): ReactNode {
  const { user, recordGrants } = use(SessionContext);
  if (recordGrants.length > 0) return children;
  return (
    <div className="card">
      <Empty title="You may not read records">
        Reading records is a permission of its own, which even admins lack at first.{' '}
        {user ? 'Ask' : 'Sign in, or ask'} whoever runs the auditor to grant it. If you sign in with
        a token, the flag is <code>{tokenGrantFlag(user?.name ?? 'NAME')}</code>. With single
        sign-on, it is <code>--read-records group:NAME=TOPIC</code>. Every read is logged.
      </Empty>
    </div>
  );
}
