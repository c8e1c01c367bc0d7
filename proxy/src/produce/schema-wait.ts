/**
 * One Produce request's wait for the schema registry. Later requests of its connection wait behind
 * it, and other connections do not.
 *
 *   FETCHING   A schema is being fetched, which takes a few seconds at most.
 *   HELD       A rule that enforces still lacks a schema. The request can be neither forwarded nor
 *              refused, so the registry is asked again until the hold times out.
 *
 * Either ends with the request being checked again, or else dropped. The session then closes the
 * connection, and the producer sends the request again. With acks=0 it would not, so such a request
 * is held for longer, and then loses only the records that cannot be checked.
 */
import { setImmediate, setTimeout } from 'node:timers/promises';
import type { RuleSet } from '@kafka-gatekeeper/rules';
import { Unchecked, type SchemaQuery } from '@kafka-gatekeeper/serde';
import type { ProduceContext } from './batch-plan.ts';
import { countLostRequest } from './lost-records.ts';
import { askerOf } from './request-waits.ts';

const POLL_MS = 100;

/** Why a batch must be held. */
export interface Hold {
  readonly topic: string;
  readonly cause: string;
  /** What the first record that could not be checked needs from the registry. */
  readonly queries: readonly SchemaQuery[];
  /** The rules that need it. After a reload, the batch may not have to be held. */
  readonly rules: RuleSet;
}

/** The frame to check again, or undefined if the request is dropped. */
type Retry = Promise<Buffer | undefined>;

export class SchemaWait {
  readonly #context: ProduceContext;
  readonly #isUnanswered: boolean;
  /** How long the request lets a broker take. A producer waits at least as long for the response. */
  readonly #timeoutMs: number;
  readonly #startedAt = Date.now();
  /** No async function takes the frame as a parameter, as that would keep it in memory. */
  #frame: Buffer | undefined;
  #chargedBytes = 0;
  #hold: Hold | undefined;
  #result: 'resumed' | 'closed' | 'abandoned' = 'resumed';

  constructor(context: ProduceContext, { acks, timeoutMs }: { acks: number; timeoutMs: number }) {
    this.#context = context;
    this.#isUnanswered = acks === 0;
    this.#timeoutMs = timeoutMs;
  }

  /** Whether a request with acks=0 must now go on without the records that cannot be checked. */
  get hasGivenUp(): boolean {
    return this.#result === 'closed';
  }

  fetch(frame: Buffer, fetched: Promise<unknown>): Retry {
    this.#frame = frame;
    return Promise.all([fetched, this.#stepAside()]).then(() => this.#resume());
  }

  hold(frame: Buffer, hold: Hold): Retry {
    const { gateway, client, waits } = this.#context;
    if (this.#hold === undefined) {
      gateway.metrics.heldConnections.inc();
      const fields = { client: client.address, topic: hold.topic, cause: hold.cause };
      gateway.log.write('warn', fields, 'holding a connection until a schema is known');
    }
    this.#frame = frame;
    this.#hold = hold;
    // When the registry is back, the request's other schemas are worth asking for again.
    waits.fetchedFor = undefined;
    return this.#holdUntilAnswered(hold);
  }

  /** Call this once, when the request has been forwarded or dropped. */
  end(): void {
    const { memory, metrics } = this.#context.gateway;
    memory.waiting.release(this.#chargedBytes);
    if (this.#hold === undefined) return;
    metrics.heldConnections.dec();
    metrics.holds.inc({ result: this.#result });
  }

  async #holdUntilAnswered({ queries, rules }: Hold): Retry {
    const { gateway, client, connection } = this.#context;
    const lacking = queries.filter((query) => this.#isLacking(query));
    if (!(await this.#stepAside())) {
      if (this.#isUnanswered) return this.#giveUp('held requests have used up their memory');
      // The producer has a copy. Closing at once would only use up its retries.
      this.#frame = undefined;
      connection.releaseFrame();
    }
    let asking: Promise<void> | undefined;
    while (!this.#isAbandoned()) {
      const reason = this.#reasonToGiveUp();
      if (reason) return this.#giveUp(reason);
      const step = asking ? undefined : gateway.schemas!.prepare(lacking, askerOf(client));
      if (step) asking = step().then(() => (asking = undefined));
      await setTimeout(POLL_MS);
      // Checking the request again means decompressing it, so that waits until something changes.
      const hasAnswer = lacking.length === 0 || lacking.some((query) => !this.#isLacking(query));
      if (hasAnswer || gateway.rules() !== rules) break;
    }
    return this.#resume();
  }

  #isLacking({ id, subject }: SchemaQuery): boolean {
    const schemas = this.#context.gateway.schemas!;
    const schema = schemas.schema(id);
    if (subject === undefined || !('source' in schema)) return schema instanceof Unchecked;
    return schemas.isVersionOf(id, subject) instanceof Unchecked;
  }

  /**
   * Moves the frame out of the memory that other connections need, and returns whether there was
   * room for it. Only a request with acks=0 may use all the room, as nobody has a copy of it.
   */
  async #stepAside(): Promise<boolean> {
    const { gateway, connection } = this.#context;
    // The session must first learn that this request has to wait.
    await setImmediate();
    if (!this.#isUnanswered) connection.watchClient();
    if (this.#chargedBytes > 0) return true;
    const frame = this.#frame!;
    if (!gateway.memory.waiting.charge(frame.length, this.#isUnanswered ? 1 : 0.5)) return false;
    this.#chargedBytes = frame.length;
    this.#frame = Buffer.from(frame);
    connection.releaseFrame();
    return true;
  }

  /** A client that has closed its connection sends again whatever was not acknowledged. */
  #isAbandoned(): boolean {
    const { isClosing, clientState } = this.#context.connection;
    return isClosing || (clientState === 'gone' && !this.#isUnanswered);
  }

  #reasonToGiveUp(): string | undefined {
    const { connection, gateway } = this.#context;
    const { holdTimeoutMs, acks0HoldTimeoutMs } = gateway.limits;
    const { holdsEndAt } = connection;
    const now = Date.now();
    if (holdsEndAt !== undefined && (!this.#isUnanswered || now >= holdsEndAt)) {
      return 'the connection is draining';
    }
    const limitMs = this.#isUnanswered ? acks0HoldTimeoutMs : holdTimeoutMs;
    return now - this.#startedAt >= limitMs ? `no schema came within ${limitMs} ms` : undefined;
  }

  #resume(): Buffer | undefined {
    if (this.#isAbandoned()) {
      this.#result = 'abandoned';
      if (this.#isUnanswered) countLostRequest(this.#context, this.#frame!);
      return undefined;
    }
    if (this.#isUnanswered) return this.#frame;
    if (this.#frame === undefined) return this.#giveUp('held requests had used up their memory');
    return this.#mayBeResent() ? this.#giveUp('the client may have given up') : this.#frame;
  }

  /** If the client has timed out and sent the request again, this copy would be a duplicate. */
  #mayBeResent(): boolean {
    const isLate = Date.now() - this.#startedAt >= this.#timeoutMs;
    return isLate && this.#context.connection.clientState !== 'connected';
  }

  #giveUp(reason: string): Buffer | undefined {
    const { gateway, client, connection } = this.#context;
    const { topic, cause } = this.#hold ?? {};
    this.#result = 'closed';
    const fields = { client: client.address, topic, cause, reason };
    gateway.log.write('warn', fields, 'closing a held connection');
    if (!this.#isUnanswered) return undefined;
    connection.drain(0);
    return this.#frame;
  }
}
