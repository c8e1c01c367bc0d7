import { join } from 'node:path';
import { Child, reservePorts } from '../../src/index.ts';
import type { Contender, Counts } from './contender.ts';

export async function startJsonParse(broker: string, spec: object): Promise<Contender> {
  const port = await reservePorts(2);
  const program = join(import.meta.dirname, 'plain-relay.ts');
  const child = new Child(process.execPath, [program, String(port), broker, JSON.stringify(spec)]);
  await child.waitForLine(/^ready$/);
  return {
    child,
    port,
    warmUpSeconds: 5,
    async counts() {
      const owners = (await (await fetch(`http://127.0.0.1:${port + 1}`)).json()) as Counts[];
      const total = (key: keyof Counts): number =>
        owners.reduce((sum, counts) => sum + counts[key], 0);
      return { records: total('records'), violations: total('violations') };
    },
  };
}
