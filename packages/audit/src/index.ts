export * from './content.ts';
export * from './format.ts';
export * from './recorder.ts';
export * from './run.ts';
export type { Fact, Report, ReportOf } from './schema.ts';
export * from './sequencer.ts';
export type {
  Client,
  HashedRun,
  PartitionTraffic,
  PositionFact,
  ProducedFact,
  StreamFact,
} from './traffic.ts';
export * from './summary.ts';
