/** How an owner's name becomes a label. Every program does it alike, so that alerts route alike. */

const MAX_OWNER_CHARACTERS = 128;

/**
 * Shortens an owner's name for use as a label. A surrogate pair that this splits is replaced, since
 * all broken pairs print alike and two labels could otherwise print as the same series.
 */
export function ownerLabel(owner: string): string {
  return owner.slice(0, MAX_OWNER_CHARACTERS).toWellFormed();
}

/** Copies a label that will be kept, because V8 keeps the whole of a sliced string in memory. */
export function copyOfLabel(label: string): string {
  return Buffer.from(label).toString();
}
