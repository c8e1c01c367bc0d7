/** A finding keeps everyone's acknowledgement: the first in one field, and the rest in another. */
import type { Acknowledgement, Finding } from './schemas.ts';

export const MAX_ACKNOWLEDGEMENTS = 50;

type Acknowledged = Pick<Finding, 'acknowledgement' | 'laterAcknowledgements'>;

/** Oldest first. */
export function acknowledgementsOf(finding: Acknowledged): Acknowledgement[] {
  const { acknowledgement, laterAcknowledgements = [] } = finding;
  return acknowledgement ? [acknowledgement, ...laterAcknowledgements] : [];
}

export function hasAcknowledgement(finding: Acknowledged, by: string, note: string): boolean {
  return acknowledgementsOf(finding).some((each) => each.by === by && each.note === note);
}

/** False for the same words from the same person, and for a finding that is full. */
export function takesAcknowledgement(finding: Acknowledged, by: string, note: string): boolean {
  const hasRoom = acknowledgementsOf(finding).length < MAX_ACKNOWLEDGEMENTS;
  return hasRoom && !hasAcknowledgement(finding, by, note);
}

export function addAcknowledgement(finding: Finding, added: Acknowledgement): void {
  if (!takesAcknowledgement(finding, added.by, added.note)) return;
  if (finding.state === 'open') finding.state = 'acknowledged';
  if (!finding.acknowledgement) finding.acknowledgement = added;
  else finding.laterAcknowledgements = [...(finding.laterAcknowledgements ?? []), added];
}

/** Whether this copy of a finding lacks its resolution or an acknowledgement that `other` has. */
export function isBehind(finding: Finding, other: Finding): boolean {
  if (finding.state === 'resolved' && other.state !== 'resolved') return false;
  if (finding.state !== 'resolved' && other.state === 'resolved') return true;
  return acknowledgementsOf(finding).length < acknowledgementsOf(other).length;
}
