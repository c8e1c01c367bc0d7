import { z } from 'zod';
import { trial } from '../rules/schemas.ts';

const topic = z.string().regex(/^[\w.-]{1,249}$/, "must be a topic's name");
/** The latest time that a `Date` can hold. */
const time = z.int().min(0).max(8.64e15);

export const suggestionRequest = z.strictObject({ topic });

export const suggestion = z.object({
  yaml: z.string().describe('A rule, whose comments say what it was learned from.'),
  sampled: z.int(),
  passed: z.int().describe('How many records of the sample the rule passes.'),
  notes: z.array(z.string()),
});

export const historyRequest = z
  .strictObject({
    rules: trial.shape.rules,
    topic: topic.describe('Some of the rules must apply to it.'),
    since: time.optional(),
    until: time.optional(),
  })
  .refine(({ since = 0, until = Infinity }) => since < until, {
    path: ['until'],
    error: 'must be after the start',
  });

const checkName = { rule: z.string(), check: z.string() };

const example = z.object({
  place: z.union([z.object({ partition: z.int(), offset: z.int() }), z.object({ line: z.int() })]),
  owner: z.string(),
  ...checkName,
  reason: z.string(),
  message: z.string(),
  values: z.array(z.object({ field: z.string(), value: z.string().optional() })),
  hint: z.string().optional(),
});

const group = z.object({ records: z.int(), examples: z.array(example) });

const breakdown = z.object({
  records: z.int(),
  checks: z.array(group.extend(checkName)),
  owners: z.array(group.extend({ owner: z.string() })),
  moreOwners: z.int().describe('How many owners are not listed.'),
});

export const historyReport = z.object({
  topic: z.string(),
  records: z.int(),
  failing: breakdown,
  comparison: z.object({
    newlyFailing: breakdown,
    newlyPassing: breakdown,
    outcomes: z.array(group.extend({ from: z.string(), to: z.string() })),
    checks: z.array(z.object({ ...checkName, before: z.int(), after: z.int() })),
  }),
  warnings: z.array(z.string()).describe('What the trial did not read or did not judge.'),
  notes: z.array(z.string()),
  yaml: z.string().describe('The rules, ready for kubectl apply.'),
});

export type RuleSuggestion = z.infer<typeof suggestion>;
export type HistoryRequest = z.infer<typeof historyRequest>;
export type HistoryReport = z.infer<typeof historyReport>;
export type HistoryBreakdown = z.infer<typeof breakdown>;
export type HistoryExample = z.infer<typeof example>;
