/** Tells a registry's real answers from all else that a server at its address may send. */
import { z } from 'zod';
import { failureOfStatus, notTheApi } from './failure.ts';
import type { Response } from './http.ts';

/** Something to GET, and the form of its JSON. */
export interface Resource<T extends object = object> {
  readonly path: string;
  readonly shape: z.ZodType<T>;
  /** Whether some registries lack this route. */
  readonly isOptional?: boolean;
}

export type Answer<T> = T | 'missing' | 'too large';

/** Rejects with a RegistryFailure if the registry gives no answer. */
export type Get = <T extends object>(resource: Resource<T>) => Promise<Answer<T>>;

/** Confluent's codes for no such subject, version and schema. Any other 404 is a wrong address. */
const NOT_FOUND = z.object({ error_code: z.literal([40401, 40402, 40403]) });

/** No registry has this id, so a registry answers that it is missing. */
const NO_SCHEMA = '/schemas/ids/0';

function jsonOf({ body }: Response): unknown {
  try {
    return JSON.parse(body ?? '');
  } catch {
    return undefined;
  }
}

function isMissing(response: Response): boolean {
  return response.status === 404 && NOT_FOUND.safeParse(jsonOf(response)).success;
}

export async function readResource<T extends object>(
  { path, shape, isOptional }: Resource<T>,
  send: (path: string) => Promise<Response>,
): Promise<Answer<T>> {
  const response = await send(path);
  const { status, isJson, body } = response;
  if (isMissing(response)) return 'missing';
  // A route that the registry lacks looks like a wrong address, until another route answers.
  if (status === 404 && isOptional && isJson && isMissing(await send(NO_SCHEMA))) return 'missing';
  if (status !== 200) throw failureOfStatus(status);
  if (body === undefined && isJson) return 'too large';
  const parsed = shape.safeParse(jsonOf(response));
  if (!parsed.success) throw notTheApi();
  return parsed.data;
}
