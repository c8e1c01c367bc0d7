/** A finding holds its first acknowledgement. The change log holds the notes that come later. */

export function describeLaterNote(finding: string, note: string): string {
  return `Add a note to the finding ${finding}: ${note}`;
}

/** The note in an entry of the change log, if that entry added one to this finding. */
export function noteIn(description: string, finding: string): string | undefined {
  const lead = describeLaterNote(finding, '');
  return description.startsWith(lead) ? description.slice(lead.length) : undefined;
}
