import {
  DEFAULT_GRID,
  Recorder,
  type Fact,
  type Stream,
  type Stretch,
} from '@kafka-gatekeeper/audit';
import { KafkaClient, type RequestHeader } from '@kafka-gatekeeper/wire';
import type { Client, ExtensionContext } from '../extension.ts';
import { isUnnamed, TopicIds } from './topic-ids.ts';
import { WatchedTopics, type Watch } from './watched-topics.ts';

/** A request that the tap is shown. */
export interface Tapped {
  readonly context: ExtensionContext;
  readonly notebook: Notebook;
  readonly client: Client;
  readonly header: RequestHeader;
  readonly body: Buffer;
}

export function identityOf({
  client,
  header,
}: Tapped): Pick<Stream, 'client' | 'principal' | 'software'> {
  return { client: header.clientId ?? '', principal: client.principal, software: client.software };
}

/** Until its name is known, a topic may be an audited one. */
const UNNAMED_WATCH: Watch = { grid: DEFAULT_GRID, since: 0 };

/** What the tap has seen since its last flush. */
export class Notebook {
  watched: WatchedTopics;
  /** Something has gone unrecorded since the last flush. */
  blind = false;
  sawTraffic = false;
  readonly recorder: Recorder;
  /** The audit's own connections, as its writes may wait. */
  readonly kafka: KafkaClient;
  readonly topicIds: TopicIds;
  readonly #context: ExtensionContext;

  constructor(context: ExtensionContext, onFull: () => void) {
    this.#context = context;
    this.watched = new WatchedTopics(context.rules().policies);
    this.recorder = new Recorder({ onFull });
    this.kafka = new KafkaClient(context.config.upstream);
    this.topicIds = new TopicIds(this.kafka, context.directory);
  }

  reload(): void {
    this.watched = new WatchedTopics(this.#context.rules().policies, this.watched);
  }

  watchOf(topic: string | undefined): Watch | undefined {
    if (topic === undefined) return undefined;
    return isUnnamed(topic) ? UNNAMED_WATCH : this.watched.of(topic);
  }

  cover(stream: Stream, stretch: Stretch): void {
    const watch = this.#admit(stream.topic);
    if (watch) this.recorder.cover(stream, stretch, watch.grid);
  }

  position(about: Omit<Fact<'position'>, 'kind' | 'offsets'>, offset: number): void {
    if (this.#admit(about.topic)) this.recorder.position(about, offset);
  }

  declareBlind(): void {
    this.blind = true;
  }

  #admit(topic: string): Watch | undefined {
    const watch = this.watchOf(topic);
    if (!watch) return undefined;
    this.sawTraffic = true;
    this.topicIds.touch(topic);
    return watch;
  }
}
