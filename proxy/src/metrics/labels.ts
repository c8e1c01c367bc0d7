/** How the names that clients choose become labels, in metrics and in summaries for the console. */

/**
 * Whether Kafka allows this topic name. A client can send any text as one, and only legal names
 * become labels.
 */
export function isLegalTopicName(name: string): boolean {
  return /^[\w.-]{1,249}$/.test(name);
}
