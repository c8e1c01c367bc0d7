export type * from './api.ts';
export { MemoryBudget } from './budget.ts';
export { lookBackMs } from './kinds.ts';
export type * from './state.ts';
export { TopicMonitors } from './topic-monitors.ts';
