/** The API's document. The schemas that validate give the shapes, and the guard gives the roles. */
import { z } from 'zod';
import type { Api } from './route.ts';
import { neededRole } from '../access/guard.ts';
import { errorBody } from './schemas.ts';

export function describeApi(api: Api): object {
  const info = {
    title: 'Kafka Gatekeeper',
    version: '1',
    description: 'Times are in milliseconds since the epoch.',
  };
  const document = api.getOpenAPI31Document({ openapi: '3.1.0', info });
  const content = { 'application/json': { schema: z.toJSONSchema(errorBody) } };
  for (const [path, operations] of Object.entries(document.paths ?? {})) {
    for (const [method, operation] of Object.entries(operations) as [
      string,
      { responses: object },
    ][]) {
      const role = neededRole(method.toUpperCase(), path);
      if (role === 'anybody') continue;
      const responses = {
        ...operation.responses,
        401: { description: 'It needs a login or a token', content },
        ...(role === 'admin' && {
          403: { description: 'The caller is no admin, or no login is set up', content },
        }),
      };
      const security = role === 'admin' ? [{ token: [] }] : [{ token: [] }, {}];
      Object.assign(operation, { responses, security, 'x-role': role });
    }
  }
  const securitySchemes = { token: { type: 'http', scheme: 'bearer' } };
  return { ...document, components: { ...document.components, securitySchemes } };
}

export function addOpenApiRoute(api: Api): void {
  let document: object | undefined;
  api.get('/openapi.json', (context) => context.json((document ??= describeApi(api))));
}
