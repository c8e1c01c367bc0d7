export { AuditService, type AuditOptions } from './audit-service.ts';
export { DailyHistory } from './days/history.ts';
export { registerHistoryMetrics } from './days/metrics.ts';
export type { MonitorOptions } from './monitors/messages.ts';
export { registerMonitorMetrics } from './monitors/metrics.ts';
export { MonitorService } from './monitors/monitor-service.ts';
export { policyStatuses } from './view/policy-status.ts';
export { ShareGroups } from './view/share-groups.ts';
