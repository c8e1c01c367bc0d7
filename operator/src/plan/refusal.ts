/**
 * Why a generation of a rule or policy is not in force. OlderProxies clears by itself when an
 * upgrade has replaced the old pods. Every other reason needs a change to the resource, to a
 * ConfigMap that it names, or to the chart's values.
 */
export interface ResourceRefusal {
  reason:
    | 'InvalidSpec'
    | 'NotGranted'
    | 'DeadLetterConflict'
    | 'OverQuota'
    | 'ListUnavailable'
    | 'NoSchemaRegistry'
    | 'OlderProxies';
  message: string;
}
