/** Records what crosses the wire on audited topics. It never delays or fails that traffic. */
import { digestRecords, HashedBatch } from '@kafka-gatekeeper/audit';
import { Fetch, type RequestHeader } from '@kafka-gatekeeper/wire';
import type {
  Client,
  Extension,
  ExtensionContext,
  ProducedBatch,
  ProduceOutcome,
  ResponseWatcher,
} from '../extension.ts';
import { breathe, sliceIsSpent, type Work } from '../relay/work.ts';
import { watchFetch } from './fetches.ts';
import { Notebook } from './notebook.ts';
import { OFFSET_WATCHERS } from './offsets.ts';
import { Publisher } from './publisher.ts';

export class AuditTap implements Extension {
  readonly #context: ExtensionContext;
  readonly #notebook: Notebook;
  readonly #publisher: Publisher;

  constructor(context: ExtensionContext) {
    this.#context = context;
    this.#notebook = new Notebook(context, () => this.#publisher.hurry());
    this.#publisher = new Publisher(context, this.#notebook);
  }

  start(): Promise<void> {
    return this.#publisher.start();
  }

  stop(): Promise<void> {
    return this.#publisher.stop();
  }

  rulesChanged(): void {
    this.#notebook.reload();
    this.#publisher.hurry();
  }

  tapsTopic(topic: string): boolean {
    return this.#notebook.watched.of(topic) !== undefined;
  }

  *tapBatch(produced: ProducedBatch): Work<(outcome: ProduceOutcome) => void> {
    const { client, clientId, topic, partition, batch, records } = produced;
    if (sliceIsSpent()) yield breathe;
    const { count, isTransactional } = batch;
    const digests = digestRecords(records, count);
    return ({ fate, baseOffset: begin }) => {
      if (fate !== 'stored' || begin < 0 || !digests) return;
      this.#notebook.cover(
        {
          tier: 'producer',
          topic,
          partition,
          client: clientId ?? '',
          principal: client.principal,
          conditional: isTransactional || this.#context.withholding.covers(topic) || undefined,
        },
        { begin, end: begin + count, batch: new HashedBatch(digests, begin) },
      );
    };
  }

  watches(apiKey: number): boolean {
    return this.#notebook.watched.any && (apiKey === Fetch.key || OFFSET_WATCHERS.has(apiKey));
  }

  watch(client: Client, header: RequestHeader, body: Buffer): ResponseWatcher | undefined {
    const notebook = this.#notebook;
    const exchange = { context: this.#context, notebook, client, header, body };
    try {
      const watcher = (OFFSET_WATCHERS.get(header.apiKey) ?? watchFetch)(exchange);
      return watcher && ((response) => blindOnFailure(notebook, watcher(response)));
    } catch (error) {
      notebook.declareBlind();
      throw error;
    }
  }
}

/** What the tap failed to read must not look like something that never happened. */
function* blindOnFailure(notebook: Notebook, work: Work<void>): Work<void> {
  try {
    yield* work;
  } catch (error) {
    notebook.declareBlind();
    throw error;
  }
}
