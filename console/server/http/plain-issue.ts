/** Puts the schema library's complaints into the words that a form shows beside a field. */
import type { z } from 'zod';

const LIBRARY_WORDS = /^(Invalid|Too big|Too small|Unrecognized)\b/;

const TYPE_NAMES: Record<string, string> = {
  int: 'a whole number',
  number: 'a number',
  string: 'text',
  boolean: 'true or false',
  array: 'a list',
};

const UNITS: Record<string, string> = { string: 'character', array: 'item' };

function limitSentence(side: string, limit: number | bigint, origin: string): string {
  const amount = `${side} ${limit.toLocaleString('en')}`;
  const unit = UNITS[origin];
  if (!unit) return `this must be ${amount}`;
  return `this must have ${amount} ${unit}${limit === 1 ? '' : 's'}`;
}

export function plainIssue(issue: z.core.$ZodIssue): string {
  // A schema that gives its own message knows best.
  if (!LIBRARY_WORDS.test(issue.message)) return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      return `this must be ${TYPE_NAMES[issue.expected] ?? 'an object'}`;
    case 'too_big':
      return limitSentence(issue.inclusive ? 'at most' : 'below', issue.maximum, issue.origin);
    case 'too_small':
      return limitSentence(issue.inclusive ? 'at least' : 'above', issue.minimum, issue.origin);
    case 'invalid_value':
      return `this must be one of ${issue.values.join(', ')}`;
    case 'invalid_format':
      return `this is not a valid ${issue.format === 'regex' ? 'value' : issue.format}`;
    case 'unrecognized_keys':
      return `there is no field ${issue.keys.map((key) => JSON.stringify(key)).join(' or ')}`;
    default:
      return 'this has none of the forms that are allowed';
  }
}
