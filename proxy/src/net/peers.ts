import { BlockList, isIP } from 'node:net';
import { isLoopback } from '@kafka-gatekeeper/service';

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}

/**
 * The addresses that may connect. The proxy checks them itself, because some load balancers ignore
 * their own allow list.
 */
export class Peers {
  readonly #ranges = new BlockList();

  /** Throws if a range is not in CIDR notation. */
  constructor(ranges: readonly string[]) {
    for (const range of ranges) {
      const [, address = '', bits] = /^(.+)\/(\d{1,3})$/.exec(range.trim()) ?? [];
      const mostBits = familyOf(address) === 'ipv6' ? 128 : 32;
      if (isIP(address) === 0 || Number(bits) > mostBits) {
        throw new Error(`--allow-from: ${JSON.stringify(range)} is not a range such as 10.0.0.0/8`);
      }
      this.#ranges.addSubnet(address, Number(bits), familyOf(address));
    }
  }

  /** Whether the address may connect. Loopback always may, as port forwards and meshes use it. */
  allows(address: string): boolean {
    return isLoopback(address) || this.#ranges.check(address, familyOf(address));
  }
}
