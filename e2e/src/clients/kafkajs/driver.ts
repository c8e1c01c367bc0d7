/** Drives kafkajs, by the protocol in ../protocol.ts. */
import { createInterface } from 'node:readline';
import { consumerHandle, type Operations } from './consumer-handle.ts';
import { producerHandle } from './producer-handle.ts';

interface Request {
  id: number;
  op: string;
  handle: string;
}

const handles = new Map<string, Operations>();

async function perform(request: Request): Promise<unknown> {
  const { op, handle } = request;
  if (op === 'producer' || op === 'consumer') {
    const open = op === 'producer' ? producerHandle : consumerHandle;
    handles.set(handle, await open(request as never));
    return undefined;
  }
  const operation = handles.get(handle)?.[op];
  if (!operation) throw new Error(`${handle} cannot ${op}`);
  return operation(request as never);
}

for await (const line of createInterface(process.stdin)) {
  const request = JSON.parse(line) as Request;
  void perform(request)
    .then(
      (result) => ({ result }),
      (error: unknown) => ({ error: String(error) }),
    )
    .then((reply) => console.log(JSON.stringify({ id: request.id, ...reply })));
}
process.exit(0);
