/**
 * The advice for each reason why offsets are unverifiable. The API, the command, the console and
 * the alert all show these sentences.
 */
import type { JudgedRange, Reason } from './schemas.ts';

export const REMEDIES = {
  'ambiguous-client':
    "Give the group's consumers a client id that no other reader of the topic has.",
  prefetch:
    'The consumer jumped over records that it had already been sent. Have it commit before it seeks, or let the application report what it has processed.',
  'other-fetchers': "Name the client ids that fetch for this group in the AuditPolicy's fetchedBy.",
  bypass:
    "Connect all the group's clients through the gateway. If a mirror writes its offsets, add it to the AuditPolicy's ignoreGroups.",
  'blind-window':
    'Some reports of a proxy are missing. Stop proxies with SIGTERM, and look in their logs for reports that could not be written. Reading the range again proves it.',
  'leader-change':
    'A new leader may have replaced these records. Produce with acks=all, and keep unclean leader elections off.',
  'log-gone':
    'The offsets were deleted before the auditor could check them. Keep records for longer than the group lags and the auditor is ever down.',
  'earlier-method':
    'Upgrade every proxy, and restart the pods that have an older sidecar. Reading the range again proves it.',
} satisfies Partial<Record<Reason, string>>;

const OTHERWISE = 'Have the group read the range again through the gateway.';

export function remedyFor(reason: Reason | undefined): string {
  const remedies: Partial<Record<Reason, string>> = REMEDIES;
  return (reason && remedies[reason]) ?? OTHERWISE;
}

export function withRemedy(range: JudgedRange): JudgedRange {
  return range.verdict === 'unverifiable' ? { ...range, remedy: remedyFor(range.reason) } : range;
}
