export * from './request.ts';
export * from './schemas.ts';
export { searchFile, searchTopic } from './browse.ts';
export * from './meanings.ts';
export { traceTopic } from './trace.ts';
