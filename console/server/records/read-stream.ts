/** The response of every route that reads records: JSON lines of progress, and then the outcome. */
import { z } from 'zod';
import { json, refused, unavailable } from '../http/route.ts';
import { errorBody, type ErrorBody } from '../http/schemas.ts';

const readProgress = z.object({
  done: z.number().describe('How many offsets have been read.'),
  total: z.number().optional(),
});

export type ReadProgress = z.infer<typeof readProgress>;
export type ReadLine<Result> = { progress: ReadProgress } | { result: Result } | ErrorBody;

interface Lines<Result> {
  description: string;
  content: { 'application/x-ndjson': { schema: z.ZodType<ReadLine<Result>> } };
}

const refusals = {
  ...refused,
  403: json('The caller has no grant on the topic', errorBody),
  429: json('Too many reads are running', errorBody),
  ...unavailable,
};

/** The `responses` of a route that answers with `RecordReads.stream`. */
export function readResponses<Result>(
  description: string,
  result: z.ZodType<Result>,
): typeof refusals & { 200: Lines<Result> } {
  const schema = z.union([z.object({ progress: readProgress }), z.object({ result }), errorBody]);
  const lines = {
    description: `${description}. Each line is JSON, and the last has the result or an error. Close the connection to cancel.`,
    content: { 'application/x-ndjson': { schema: schema as z.ZodType<ReadLine<Result>> } },
  };
  return { 200: lines, ...refusals };
}
