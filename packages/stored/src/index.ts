export * from './days.ts';
export * from './quality.ts';
export * from './quarantine.ts';
export * from './stored-json.ts';
