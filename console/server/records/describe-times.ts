/** Describes a time range for the log of reads, with one part for each end that it has. */
export function describeTimes({ since, until }: { since?: number; until?: number }): string[] {
  const parts = [];
  if (since !== undefined) parts.push(`since ${new Date(since).toISOString()}`);
  if (until !== undefined) parts.push(`until ${new Date(until).toISOString()}`);
  return parts;
}
