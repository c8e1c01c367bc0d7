export type { TapLimits } from './memory-budget.ts';
export type { TappedConnection, Peer } from './connection.ts';
export type { FetchExchange } from './fetches.ts';
export type * from './messages.ts';
export { TapCore, type TapOptions } from './tap-core.ts';
export type { TopicDirectory, TopicLookup } from './topics.ts';
export type { TapPolicy } from './watched-topics.ts';
