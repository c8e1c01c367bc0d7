/** What every group of routes is built from. */
import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Caller } from '../access/access.ts';
import { errorBody } from './schemas.ts';

export interface ApiEnv {
  Variables: {
    identity: Caller | undefined;
    /** Who makes a change. */
    caller: string;
    /** What the change is, as a sentence for the change log. */
    change: string | undefined;
  };
}

export type Api = OpenAPIHono<ApiEnv>;

interface Json<Schema> {
  description: string;
  content: { 'application/json': { schema: Schema } };
}

export function json<Schema>(description: string, schema: Schema): Json<Schema> {
  return { description, content: { 'application/json': { schema } } };
}

export function jsonBody<Schema>(schema: Schema): Json<Schema> & { required: true } {
  return { ...json('', schema), required: true };
}

export const notFound = { 404: json('It does not exist', errorBody) };
export const refused = { 400: json('The request is not valid, or Kafka refused it', errorBody) };
export const conflict = { 409: json('It conflicts with the state of the cluster', errorBody) };
export const unavailable = { 503: json('Kafka did not answer', errorBody) };
