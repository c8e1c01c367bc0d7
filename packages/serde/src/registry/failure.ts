/** How a request to the registry can end, and what an admin is told when it fails. */

export const REQUEST_RESULTS = ['found', 'not_found', 'denied', 'error', 'unreachable'] as const;

export type RequestResult = (typeof REQUEST_RESULTS)[number];

/**
 * The registry gave no usable answer, so nothing is known about what was asked. The message reaches
 * producers, so it holds no credentials, no address and nothing that the server wrote.
 */
export class RegistryFailure extends Error {
  readonly result: Exclude<RequestResult, 'found' | 'not_found'>;
  /** Whether requests for other schemas should be held back too. */
  readonly stopsRequests: boolean;

  constructor(
    result: RegistryFailure['result'],
    message: string,
    stopsRequests = result === 'unreachable',
  ) {
    super(message);
    this.result = result;
    this.stopsRequests = stopsRequests;
  }
}

/** The account may not read one subject, and may well read others. */
export class Forbidden extends RegistryFailure {}

const CHECK_URL = 'check --schema-registry';

export function timedOut(): RegistryFailure {
  const cause = 'the schema registry does not answer in time: check it, and the network to it';
  return new RegistryFailure('unreachable', cause);
}

export function notTheApi(): RegistryFailure {
  const cause = `the schema registry's answer is not one of Confluent's API: ${CHECK_URL}`;
  return new RegistryFailure('error', cause);
}

export function failureOfStatus(status: number): RegistryFailure {
  const answer = `the schema registry answered HTTP ${status}`;
  if (status === 401) {
    const flags = '--schema-registry-username-file, -password-file or -token-file';
    return new RegistryFailure('denied', `${answer}: check ${flags}`);
  }
  if (status === 403) {
    return new Forbidden('denied', `${answer}: let the gateway's account read the subject`);
  }
  if (status === 404) {
    const advice = `${CHECK_URL}, whose path must lead to Confluent's API`;
    return new RegistryFailure('error', `${answer} without naming a schema: ${advice}`);
  }
  if (status === 429) {
    return new RegistryFailure('error', `${answer}: raise its rate limit for the gateway`, true);
  }
  if (status >= 300 && status < 400) {
    return new RegistryFailure('error', `${answer}, and redirects are not followed: ${CHECK_URL}`);
  }
  return new RegistryFailure('error', `${answer}: see its log`);
}

/** The first pattern that matches an error's code gives the advice. */
const NETWORK_ADVICE: readonly (readonly [code: RegExp, advice: string])[] = [
  [/ALTNAME/, `its certificate is for another host: ${CHECK_URL}`],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, 'its certificate is not valid at this time'],
  [/ALERT/, 'it refused the TLS handshake: check --schema-registry-cert-file'],
  [/KEY_VALUES|PEM|DECODER|OSSL/, 'check --schema-registry-cert-file and -key-file'],
  [/CERT|SIGNATURE/, 'its certificate is not trusted: check --schema-registry-ca-file'],
  [/^(EPROTO|ERR_SSL|HPE_)/, `${CHECK_URL}, and whether it needs https:// or http://`],
  [/^(ENOTFOUND|EAI_)/, `its name does not resolve: ${CHECK_URL}`],
];

/** Only the error's code is shown, because its message names the registry's address. */
export function failureOfNetwork(error: unknown): RegistryFailure {
  const code = String((error as NodeJS.ErrnoException).code ?? 'unknown error');
  const advice = NETWORK_ADVICE.find(([pattern]) => pattern.test(code))?.[1];
  const cause = `the schema registry cannot be reached (${code})`;
  return new RegistryFailure('unreachable', advice ? `${cause}; ${advice}` : cause);
}
