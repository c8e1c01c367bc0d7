export * from './api.ts';
export { MemoryBudget } from './budget.ts';
