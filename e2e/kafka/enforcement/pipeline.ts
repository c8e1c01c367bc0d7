import { type Intercept, producedTopic } from '../../src/index.ts';

/**
 * On loopback a reply may come before the next request leaves, and then nothing is pipelined.
 * This tap holds a topic's next Produce requests until enough have gathered, so that they reach
 * the gateway together. A client that never has that many in flight makes its test time out.
 */
export class Pipeline {
  readonly #wanted = new Map<string | undefined, number>();

  gather(topic: string, depth: number): void {
    this.#wanted.set(topic, depth);
  }

  readonly intercept: Intercept = () => {
    const held: (() => void)[] = [];
    return {
      request: (request, pass) => {
        const topic = producedTopic(request);
        held.push(pass);
        if (held.length < (this.#wanted.get(topic) ?? 0)) return;
        this.#wanted.delete(topic);
        for (const release of held.splice(0)) release();
      },
    };
  };
}
