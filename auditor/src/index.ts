export type { OwnerGroup } from './access/teams.ts';
export { startAuditor, type AuditorOptions } from './start.ts';
