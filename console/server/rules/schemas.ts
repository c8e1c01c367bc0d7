import { z } from 'zod';

export const MAX_RECORDS = 200;

export const trial = z.strictObject({
  rules: z
    .string()
    .max(262_144, 'the playground takes rules of up to 262,144 characters')
    .describe('A rule file.'),
  records: z
    .string()
    .max(262_144, 'the playground takes records of up to 262,144 characters')
    .describe('JSON Lines, or one JSON object. With `input`, one record a line.'),
  input: z
    .enum(['json', 'base64', 'hex'])
    .optional()
    .describe(
      'How the records are given: as their readable JSON, which is the default, or as their bytes. With bytes, a key or a header that starts with `base64:` or `hex:` is bytes too.',
    ),
  topic: z.string().max(249).optional().describe("The first rule's first topic, where left out."),
  key: z.string().max(1024).optional().describe('The key of every record.'),
  headers: z
    .record(z.string().max(256), z.string().max(1024))
    .optional()
    .describe('The headers of every record.'),
});

const violation = z.object({
  rule: z.string(),
  check: z.string(),
  reason: z.string(),
  message: z.string(),
  values: z.array(z.object({ field: z.string(), value: z.string().optional() })),
});

const exemptViolation = violation.omit({ values: true }).extend({
  until: z.int().describe('When the exemption ends.'),
});

export const trialResult = z.object({
  problems: z.array(z.string()).describe('Why the rules do not load. With any, the rest is empty.'),
  warnings: z.array(z.string()).describe('What the rules name and their schemas lack.'),
  notes: z.array(z.string()).describe('What the trial could not do, or may have misread.'),
  topic: z.string().nullable(),
  verdicts: z.array(
    z.object({
      line: z.int(),
      owner: z.string(),
      action: z.string(),
      record: z
        .string()
        .optional()
        .describe('For a record that was given as bytes and decodes, its value as JSON.'),
      unchecked: z
        .string()
        .optional()
        .describe('Why its schema is not at hand. The record is then not known to be valid.'),
      violations: z.array(violation),
      exempt: z
        .array(exemptViolation)
        .optional()
        .describe('Violations from which the owner is exempt now. They leave the record valid.'),
      skipped: z
        .array(violation.pick({ rule: true, check: true }))
        .describe('The checks that passed because a field that they need is absent or mistyped.'),
    }),
  ),
  yaml: z.string().describe('The rules, ready for kubectl apply.'),
});

const ruleSummary = z.object({
  name: z.string(),
  topics: z.array(z.string()),
  action: z.string(),
  checkActions: z
    .array(z.string())
    .optional()
    .describe('The other actions that some of its checks have.'),
  exemptions: z
    .array(
      z.object({
        owner: z.string(),
        checks: z.array(z.string()).optional().describe('Absent if every check is exempt.'),
        until: z.int(),
        ended: z.boolean().describe("By the auditor's clock."),
        reason: z.string().optional(),
      }),
    )
    .optional(),
  alert: z.object({ above: z.number(), for: z.string() }).partial().optional(),
  owner: z
    .object({
      key: z.string(),
      keys: z.array(z.string()),
      header: z.string(),
      expression: z.string(),
      default: z.string(),
      ignoreCase: z.boolean(),
      mapped: z.int().describe('How many names owner.map has.'),
    })
    .partial(),
  deadLetterTopic: z.string().nullable(),
  checks: z.int().describe('Fields and checks together.'),
});

const partSchema = z
  .object({
    subject: z.string(),
    inRule: z.string().describe('The format of the schema that the rule holds. See `yaml`.'),
    message: z.string().describe("The Protobuf message, if it is not the file's first."),
    format: z.string(),
    ignore: z.boolean(),
  })
  .partial();

export const ruleDetail = ruleSummary.extend({
  schema: partSchema.optional(),
  key: partSchema.optional(),
  when: z.string().optional(),
  root: z.string().optional(),
  conditions: z.array(
    z.object({
      name: z.string(),
      type: z.string().optional().describe('Only a field has one.'),
      optional: z.boolean().optional(),
      nullable: z.boolean().optional(),
      fromString: z.boolean().optional(),
      closed: z.boolean().optional(),
      formats: z.array(z.string()).optional(),
      rule: z.string().optional(),
      message: z.string().optional(),
      action: z.string().optional().describe("Absent if it is the rule's."),
    }),
  ),
  yaml: z.string(),
});

export const ruleList = z.object({
  revision: z.string().nullable().describe('Null if the auditor was given no rules path.'),
  reloadError: z.string().optional(),
  rules: z.array(ruleSummary),
  policies: z.array(
    z.object({
      name: z.string(),
      topics: z.array(z.string()),
      consumerGroups: z.array(z.string()),
      ignoreGroups: z.array(z.string()),
      deadline: z.string(),
    }),
  ),
});

export type Trial = z.infer<typeof trial>;
export type TrialResult = z.infer<typeof trialResult>;
export type TrialVerdict = TrialResult['verdicts'][number];
export type PartSchema = z.infer<typeof partSchema>;
export type ExemptViolation = z.infer<typeof exemptViolation>;
export type RuleSummary = z.infer<typeof ruleSummary>;
export type RuleDetail = z.infer<typeof ruleDetail>;
