/**
 * How a route is declared. A declaration holds only schemas and a permission, so the web app can
 * take its types from the declarations without loading the rest of the server.
 */
import type { RouteConfig } from '@hono/zod-openapi';
import type { Permission } from './permissions.ts';
import { errorBody } from './schemas.ts';

export const API_ROOT = '/api/v1';

/** What every route declares, whether or not it is part of the API. */
export interface RouteDeclaration {
  method: RouteConfig['method'] | 'all';
  path: string;
  permission: Permission;
  /**
   * Calls that need an admin go into the change log. `false` leaves a route out of it. A function
   * describes the change from the path's parameters, even if the request is then found invalid.
   */
  changeLog?: false | ((params: Record<string, string>) => string);
  /** Set on routes for monitoring tools. They need a login only if `Access.metricsNeedLogin`. */
  monitoring?: true;
}

export type JsonRoute = RouteConfig & RouteDeclaration;

/** Returns `route` unchanged, with the literal types that its handler and the web app need. */
export function defineRoute<Path extends string, Route extends JsonRoute & { path: Path }>(
  route: Route,
): Route {
  return route;
}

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
