export * from './source.ts';
export * from './topic-source.ts';
