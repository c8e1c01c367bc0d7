export * from './admin-server.ts';
export * from './log.ts';
export * from './wait-at-most.ts';
