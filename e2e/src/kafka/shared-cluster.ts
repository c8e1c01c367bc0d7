/** Names a cluster like that of `make kafka`, for tests to use in place of starting their own. */
export const SHARED_CLUSTER_VARIABLE = 'KAFKA_TEST_BOOTSTRAP';

/** The bootstrap list of the brokers 1, 2 and 3 that all tests share. None may stop them. */
export function sharedBootstrap(): string {
  const bootstrap = process.env[SHARED_CLUSTER_VARIABLE];
  if (bootstrap) return bootstrap;
  throw new Error(`Run this through "make kafka-test", or set ${SHARED_CLUSTER_VARIABLE}`);
}
