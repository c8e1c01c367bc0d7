/** A proxy recognises the connections of the `replay` command by their client id. */

export const REPLAY_CLIENT_ID = 'kafka-gatekeeper-replay';
const KEY_PREFIX = `${REPLAY_CLIENT_ID}.`;

export function isReplay(clientId: string | null): boolean {
  return clientId === REPLAY_CLIENT_ID;
}

/** The client id with which `replay` reads a topic's withheld records through the gateway. */
export function clientIdWithKey(replayKey: string): string {
  return KEY_PREFIX + replayKey;
}

export function replayKeyIn(clientId: string | null): string | undefined {
  return clientId?.startsWith(KEY_PREFIX) ? clientId.slice(KEY_PREFIX.length) : undefined;
}
