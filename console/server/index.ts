export type { AccessOptions } from './access/access.ts';
export type { RecordGrant } from './access/record-grants.ts';
export type { OwnerGroup } from './access/teams.ts';
export { startConsole } from './start-console.ts';
