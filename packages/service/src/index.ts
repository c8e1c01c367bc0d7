export * from './admin-server.ts';
export * from './log.ts';
