import { defineRoute } from './route.ts';

export const getOpenApiDocument = defineRoute({
  method: 'get',
  path: '/openapi.json',
  permission: 'public',
  hide: true,
  responses: { 200: { description: 'The OpenAPI document of this API' } },
});
