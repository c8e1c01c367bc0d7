export * from './admin-server.ts';
export * from './log.ts';
export * from './loopback.ts';
export * from './wait-at-most.ts';
export * from './unreadable.ts';
