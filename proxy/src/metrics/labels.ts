/** How the names that clients choose become labels, in metrics and in summaries for the console. */

const MAX_OWNER_CHARACTERS = 128;

/**
 * The cut can split a surrogate pair. Broken pairs all print as the same character, so they are
 * replaced here. Otherwise two labels could print as the same series.
 */
export function ownerLabel(owner: string): string {
  return owner.slice(0, MAX_OWNER_CHARACTERS).toWellFormed();
}

/** A label to keep for long. It is a copy, because V8 keeps the whole of a sliced string in memory. */
export function copyOfLabel(label: string): string {
  return Buffer.from(label).toString();
}

/** With acks=0 the broker does not answer, so a client can get any text counted as a topic. */
export function isLegalTopicName(name: string): boolean {
  return /^[\w.-]{1,249}$/.test(name);
}
