/** Counts each client's violations, since a few samples would name only the busiest client. */
import { copyOfLabel, ownerLabel } from '@kafka-gatekeeper/service';
import type { QualitySummary } from '@kafka-gatekeeper/stored';
import type { VerdictCounts } from '@kafka-gatekeeper/rules';

type ClientRow = NonNullable<QualitySummary['clients']>[number];

/** Past this size a summary names no more clients. Their violations still count for the owner. */
const CLIENT_BYTES = 50_000;
const CLIENT_ID_LENGTH = 256;

export class ClientCounts {
  readonly #rows = new Map<string, ClientRow>();
  readonly #owners = new Set<string>();
  #bytes = 0;

  add(topic: string, client: string | null, { owners }: VerdictCounts): void {
    const clientId = client?.slice(0, CLIENT_ID_LENGTH) ?? '';
    for (const [name, { checks }] of owners) {
      if (checks.size === 0) continue;
      const owner = ownerLabel(name);
      // A flood of new owners must not cost a key for each one.
      if (this.#bytes >= CLIENT_BYTES && !this.#owners.has(owner)) continue;
      for (const { rule, check, count } of checks.values()) {
        const key = JSON.stringify([topic, owner, rule, check, clientId]);
        const known = this.#rows.get(key);
        if (known) {
          known.count += count;
        } else if (this.#bytes < CLIENT_BYTES) {
          const row = { topic, owner: copyOfLabel(owner), rule, check, clientId, count };
          this.#rows.set(key, row);
          this.#owners.add(row.owner);
          this.#bytes += Buffer.byteLength(JSON.stringify(row));
        }
      }
    }
  }

  rows(): ClientRow[] | undefined {
    return this.#rows.size > 0 ? [...this.#rows.values()] : undefined;
  }
}
