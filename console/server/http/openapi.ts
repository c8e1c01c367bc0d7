/** What the OpenAPI document says beyond the routes' schemas: who may call each route. */
import type { OpenAPIHono, RouteConfig } from '@hono/zod-openapi';
import { ROLE_BY_PERMISSION } from './permissions.ts';
import { API_ROOT, json, type JsonRoute } from './route.ts';
import { errorBody } from './schemas.ts';

type Operation = RouteConfig & Record<`x-${string}`, unknown>;

export function openApiOperation(route: JsonRoute): Operation {
  const { permission, changeLog: _changeLog, monitoring: _monitoring, ...declared } = route;
  const operation: Operation = {
    ...declared,
    path: API_ROOT + route.path,
    responses: { ...route.responses },
    'x-permission': permission,
  };
  const role = ROLE_BY_PERMISSION[permission];
  if (role === undefined) return operation;

  operation['x-role'] = role;
  operation.responses[401] = json('It needs a login or a token', errorBody);
  if (role === 'admin') {
    operation.responses[403] = json('The caller is no admin, or no login is set up', errorBody);
    operation.security = [{ token: [] }];
  } else if (permission === 'read-records') {
    operation.security = [{ token: [] }];
  } else {
    // The empty entry says that the token is optional, as it is where reading needs no login.
    operation.security = [{ token: [] }, {}];
  }
  return operation;
}

export function openApiDocument(app: Pick<OpenAPIHono, 'getOpenAPI31Document'>): object {
  const info = {
    title: 'Kafka Gatekeeper',
    version: '1',
    description: 'Times are in milliseconds since the epoch.',
  };
  const document = app.getOpenAPI31Document({ openapi: '3.1.0', info });
  const securitySchemes = { token: { type: 'http', scheme: 'bearer' } };
  return { ...document, components: { ...document.components, securitySchemes } };
}
