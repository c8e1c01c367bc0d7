/** Where an imported rule differs from its schema. */

const MAX_LISTED = 1000;

/** The ways in which a rule's types hold less than a schema's do. */
export const STRICTER = {
  object: 'The value must be an object.',
  int: 'An int must fit 64 bits. For larger integers, make the field a decimal.',
  double: 'A double must be finite, so NaN and the infinities are violations.',
  decimal: 'A decimal must be a number of at most 100 digits.',
  time: 'A time or a date must lie in the years 1 to 9999.',
  duration: "A Duration must be one that Google's libraries call valid.",
  symbols: "An enum may hold only today's names. When a later version adds one, add it here too.",
  enum: "An enum's number must have a name.",
  format: 'A format is checked, though most validators of JSON Schema only note it.',
};

export class Notes {
  /** What the rule does not ask, each as "place: what". */
  readonly leftOut: string[] = [];
  /** This includes those that are too many to list. */
  leftOutCount = 0;
  readonly stricter = new Set<keyof typeof STRICTER>();

  leaveOut(place: string, what: string): void {
    if (++this.leftOutCount <= MAX_LISTED) this.leftOut.push(`${place}: ${what}`);
  }
}
