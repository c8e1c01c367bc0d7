export * from './file-source.ts';
export * from './input-hints.ts';
export * from './source.ts';
export * from './topic-source.ts';
