import { shellWord } from '../ui/shell-word.ts';

/** The auditor's flag that grants a topic to the token with this name, ready for a shell. */
export function tokenGrantFlag(name: string): string {
  return `--read-records ${shellWord(`token:${name}=TOPIC`)}`;
}
