export { startAuditor, type AuditorOptions } from './start.ts';
