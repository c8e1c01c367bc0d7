export { Access, type AccessOptions } from './access/access.ts';
export { Sessions } from './access/sessions.ts';
export type { OwnerGroup } from './access/teams.ts';
export { ConsoleServices } from './console-services.ts';
export { createApp } from './http/app.ts';
export { pageRoutes } from './http/pages.ts';
export { serverFor } from './http/server.ts';
