import type { Certificates } from '@kafka-gatekeeper/kafka';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Logger } from '@kafka-gatekeeper/service';
import type { Metrics } from '../metrics/metrics.ts';

/**
 * How often the certificate files are read. Kubernetes updates a Secret by swapping a symlink,
 * which a file watch misses, and other tools replace the certificate and the key one after the
 * other.
 */
const POLL_MS = 1000;

/** Reloads certificates as their files change. Returns the function that stops it. */
export function watchCertificates(
  sets: Record<string, Certificates | undefined>,
  log: Logger,
  metrics: Metrics,
  changed: () => void,
): () => void {
  const watched = Object.entries(sets).flatMap(([use, certificates]) =>
    certificates ? [{ use, certificates, failure: '' }] : [],
  );
  if (watched.length === 0) return () => {};

  const expiries = (): [string, number][] =>
    watched.flatMap(({ use, certificates: { current } }) =>
      current.expiresAt ? [[use, current.expiresAt.getTime() / 1000] as [string, number]] : [],
    );
  metrics.gauge(
    'certificate_expiry_timestamp_seconds',
    'When the certificate in service expires.',
    () => Object.fromEntries(expiries()),
    'use',
  );

  const timer = setInterval(() => {
    for (const entry of watched) {
      const { use, certificates } = entry;
      try {
        const reloaded = certificates.reload();
        entry.failure = '';
        if (!reloaded) continue;
        changed();
        metrics.certificateReloads.inc({ result: 'success' });
        log.info({ use, expiresAt: certificates.current.expiresAt }, 'certificates reloaded');
      } catch (error) {
        if (entry.failure === messageOf(error)) continue;
        entry.failure = messageOf(error);
        metrics.certificateReloads.inc({ result: 'failure' });
        log.error(
          { use, cause: entry.failure },
          'certificate reload failed, and the old one stays in service',
        );
      }
    }
  }, POLL_MS);
  return () => clearInterval(timer);
}
