export { Access, type AccessOptions } from './access/access.ts';
export { LoginSessions } from './access/sessions.ts';
export type { OwnerGroup } from './access/teams.ts';
export { ConsoleServices } from './cluster-context.ts';
export { createApp } from './app.ts';
export { pageRoutes } from './web-pages.ts';
export { serverFor } from './http/server.ts';
