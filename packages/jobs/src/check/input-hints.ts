export * from '../source/input-hints.ts';
