export * from '../source/input.ts';
