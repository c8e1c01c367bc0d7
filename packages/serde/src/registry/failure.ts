/** How a request to the registry can end. */

export const REQUEST_RESULTS = ['found', 'not_found', 'denied', 'error', 'unreachable'] as const;

export type RequestResult = (typeof REQUEST_RESULTS)[number];

/**
 * The registry gave no usable answer, so nothing is known about what was asked. The message reaches
 * producers, so it holds no credentials, no address and nothing that the server wrote.
 */
export class RegistryFailure extends Error {
  readonly result: Exclude<RequestResult, 'found' | 'not_found'>;

  constructor(result: RegistryFailure['result'], message: string) {
    super(message);
    this.result = result;
  }
}
