/** Why a generation is not in force. Only a change to it, or to the values, can lift that. */
export interface Refusal {
  reason: 'InvalidSpec' | 'NotGranted' | 'DeadLetterConflict' | 'OverQuota';
  message: string;
}
