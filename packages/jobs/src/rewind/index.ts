export * from './plan.ts';
export * from './rewind.ts';
