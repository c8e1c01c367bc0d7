/** The name of the header that the proxy adds to a bad record. packages/stored has its format. */
export const VIOLATIONS_HEADER = 'kafka-gatekeeper-violations';
