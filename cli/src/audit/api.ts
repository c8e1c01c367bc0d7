/** The commands' client of the auditor's API. */
import { readSecret } from '@kafka-gatekeeper/kafka';
import type { Freshness } from '@kafka-gatekeeper/ledger/view';
import { messageOf } from '@kafka-gatekeeper/wire';

export interface AuditorAddress {
  url: string;
  tokenFile?: string;
  timeoutMs?: number;
}

/**
 * Throws if the auditor has not loaded its state, since an empty answer would look like a clean
 * audit.
 */
export async function readLoadedAudit<Body extends Freshness>(
  flags: AuditorAddress,
  path: string,
): Promise<Body> {
  const body = await callApi<Body>(flags, path);
  if (!body.loaded) {
    throw new Error(body.staleCause ?? 'the auditor has not read its state from Kafka yet');
  }
  if (body.policies === 0) console.error('warning: the auditor has no AuditPolicy');
  if (body.stale && body.updatedAt !== null) {
    const cause = body.staleCause ? `: ${body.staleCause}` : '';
    console.error(`warning: no progress since ${new Date(body.updatedAt).toISOString()}${cause}`);
  }
  return body;
}

/** Calls `/api/v1/audit/PATH`: a POST if there is a body, and otherwise a GET. */
export async function callApi<Body>(
  flags: AuditorAddress,
  path: string,
  body?: object,
): Promise<Body> {
  if (!/^https?:\/\//.test(flags.url)) throw new Error('--url must start with http:// or https://');
  const headers = new Headers(body && { 'content-type': 'application/json' });
  if (flags.tokenFile) headers.set('authorization', `Bearer ${readSecret(flags.tokenFile)}`);
  const auditUrl = `${flags.url.replace(/\/+$/, '')}/api/v1/audit`;
  const response = await fetch(path ? `${auditUrl}/${path}` : auditUrl, {
    method: body ? 'POST' : 'GET',
    body: body && JSON.stringify(body),
    headers,
    signal: AbortSignal.timeout(flags.timeoutMs ?? 60_000),
  }).catch((error: Error) => {
    throw new Error(`cannot reach the auditor at ${flags.url}: ${messageOf(error.cause ?? error)}`);
  });
  const answer = (await response.json().catch(() => undefined)) as { error?: string } | undefined;
  if (response.ok && answer) return answer as Body;
  const cause = answer?.error ?? 'it does not look like an auditor';
  throw new Error(`${flags.url} answered ${response.status}: ${cause}`);
}
