/** The public library, `kafka-gatekeeper/audit`. */
export { summarise, type RecordContent } from '../content.ts';
export { AuditReporter, type ReporterOptions } from './reporter.ts';
