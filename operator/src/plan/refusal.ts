/**
 * Why a generation is not in force. OlderProxies ends with the upgrade. The others need a
 * change to the resource or to the values.
 */
export interface Refusal {
  reason: 'InvalidSpec' | 'NotGranted' | 'DeadLetterConflict' | 'OverQuota' | 'OlderProxies';
  message: string;
}
