import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Socket } from 'node:net';

const hexPort = (port = 0): string => `:${port.toString(16).toUpperCase().padStart(4, '0')}`;

function openFiles(pid: number): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`);
    } catch {
      // Closed since it was listed.
      return [];
    }
  });
}

/** Asks Linux which of these processes holds the other end of an accepted connection. */
export function dialler<Name>(accepted: Socket, pids: Map<Name, number>): Name | undefined {
  const [from, to] = [hexPort(accepted.remotePort), hexPort(accepted.localPort)];
  const inode = ['/proc/net/tcp', '/proc/net/tcp6']
    .flatMap((table) => readFileSync(table, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .find(([, local, remote]) => local?.endsWith(from) && remote?.endsWith(to))?.[9];
  return [...pids].find(([, pid]) => openFiles(pid).includes(`socket:[${inode}]`))?.[0];
}
