import { BlockList, isIP } from 'node:net';
import { hostname } from 'node:os';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8, 'ipv4');
LOOPBACK.addAddress('::1', 'ipv6');

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

/** Whether an IP address or a host name always means this machine. No DNS lookup is made. */
export function isLoopback(host: string): boolean {
  const address = withoutBrackets(host);
  const family = isIP(address);
  if (family === 0) return /(^|\.)localhost$/i.test(address);
  return LOOPBACK.check(address, family === 4 ? 'ipv4' : 'ipv6');
}

/**
 * Whether a server on loopback may answer a request with this Host header. Any web site can point
 * its own name at 127.0.0.1 (DNS rebinding) and then read the answers, so unknown names are
 * refused. An IP address is safe, since it cannot be pointed elsewhere.
 */
export function isKnownHost(header: string | undefined, names: readonly string[] = []): boolean {
  // Browsers always send a Host header, so a request without one, such as a health check, is safe.
  if (header === undefined) return true;
  const host = URL.parse(`http://${header}`)?.hostname.replace(/\.$/, '');
  if (host === undefined) return false;
  if (isIP(withoutBrackets(host)) !== 0 || isLoopback(host)) return true;
  return [hostname(), ...names].some((name) => name.toLowerCase() === host);
}
