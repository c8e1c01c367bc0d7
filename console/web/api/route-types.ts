/**
 * The types of requests and responses, inferred from the server's route declarations. A path,
 * parameter or field that the server renames therefore stops the web app from compiling.
 */
import type { z } from 'zod';
import type { ConsoleRoute } from '../../server/api-routes.ts';

type JsonContent<Schema> = { content: { 'application/json': { schema: Schema } } };

type ParamsOf<Route> = Route extends { request: { params: infer Schema } }
  ? { params: z.input<Schema> }
  : { params?: never };

type QueryOf<Route> = Route extends { request: { query: infer Schema } }
  ? { query?: z.input<Schema> }
  : { query?: never };

type BodyOf<Route> = Route extends { request: { body: JsonContent<infer Schema> } }
  ? { body: z.input<Schema> }
  : { body?: never };

type ResponseOf<Route> = Route extends { responses: { 200: JsonContent<infer Schema> } }
  ? z.output<Schema>
  : Route extends { responses: { 201: JsonContent<infer Schema> } }
    ? z.output<Schema>
    : never;

/** The last argument of a call, which may be left out if none of its fields is required. */
type LastArgument<Request> = object extends Request ? [request?: Request] : [request: Request];

/**
 * The argument and response types of a route. Callers should write each part of the request as an
 * object literal, because TypeScript reports unknown fields only there.
 */
interface Call<Route, Options> {
  request: LastArgument<ParamsOf<Route> & QueryOf<Route> & BodyOf<Route> & Options>;
  response: ResponseOf<Route>;
}

export interface PollOptions {
  refreshMs?: number;
  timeoutMs?: number;
  /** Shows the last answer while a changed request loads, so that a filter keeps the focus. */
  keepPrevious?: boolean;
}

// `Reads` and `Writes` are lookup tables, since searching all routes at each call compiles slowly.

/** The GET routes, by path. */
export type Reads = {
  [Route in ConsoleRoute as Route['method'] extends 'get' ? Route['path'] : never]: Call<
    Route,
    PollOptions
  >;
};

type LinesOf<Route> = Route extends {
  responses: { 200: { content: { 'application/x-ndjson': { schema: infer Schema } } } };
}
  ? z.output<Schema>
  : never;

/** The POST routes that read records, by path. */
export type RecordReads = {
  [Route in ConsoleRoute as Route['permission'] extends 'read-records' ? Route['path'] : never]: {
    body: BodyOf<Route>['body'];
    result: Extract<LinesOf<Route>, { result: unknown }>['result'];
  };
};

/** The routes that are not GET, by method and path, as in `POST /topics`. */
export type Writes = {
  [
    Route in ConsoleRoute as Route['method'] extends 'get'
      ? never
      : `${Uppercase<Route['method']>} ${Route['path']}`
  ]: Call<Route, unknown>;
};
