export * from './days.ts';
export * from './dead-letter.ts';
export * from './finding.ts';
export * from './quality.ts';
export * from './quarantine.ts';
export * from './replay-journal.ts';
export * from './stored-json.ts';
