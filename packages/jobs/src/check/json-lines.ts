export * from '../source/json-lines.ts';
