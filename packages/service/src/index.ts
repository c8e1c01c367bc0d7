export * from './admin-server.ts';
export * from './listen.ts';
export * from './log.ts';
export * from './loopback.ts';
export * from './owner-label.ts';
export * from './throttled-log.ts';
export * from './unreadable.ts';
export * from './wait-at-most.ts';
