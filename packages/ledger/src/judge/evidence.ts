import type { Assignment, Commit, Group, Partition } from '../state.ts';
import type { Candidates } from './candidates.ts';
import type { SameIdCommitters } from './same-id.ts';

/** One final commit and what is known of its committer: the input of most functions in judge/. */
export interface CommitEvidence extends Candidates {
  readonly partition: Partition;
  readonly group: Group;
  readonly commit: Commit;
  /** The committer's assignment. */
  readonly assignment: Assignment;
  readonly sameId: SameIdCommitters;
}
