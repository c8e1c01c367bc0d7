import { setTimeout as delay } from 'node:timers/promises';
import type { RecordView, TopicValidator } from '@kafka-gatekeeper/rules';

/** Long enough for a registry's hiccup. After a longer outage, the user runs the command again. */
const PATIENCE_MS = 10_000;
const PAUSE_MS = 200;

/**
 * Fetches the schemas that a record names, and tries again for a while if the registry gives no
 * answer. Validate the record right after this: it is `unchecked` if they did not come.
 */
export async function waitForSchemas(validator: TopicValidator, record: RecordView): Promise<void> {
  if (validator.prepare === undefined) return;
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const fetch = validator.prepare([record], 'command');
    if (fetch === undefined) return;
    await fetch();
    if (!validator.validate(record).unchecked || Date.now() >= deadline) return;
    await delay(PAUSE_MS);
  }
}
