/**
 * A request gives a topic's name or its id, and a report needs both. A deleted topic's name can be
 * reused, so a name's id is looked up at its first use after a flush, and again at the next flush.
 * If the two ids agree, the name meant the same topic throughout.
 */
import { DEFAULT_GRID } from '@kafka-gatekeeper/audit';
import { LRUCache } from 'lru-cache';
import { WatchedTopics, type Watch } from './watched-topics.ts';

const MAX_NAMELESS = 100_000;
/** The settings for a topic id whose name is not known yet, and which may therefore be audited. */
const UNNAMED_WATCH: Watch = { grid: DEFAULT_GRID, since: 0 };

/** What Metadata says of a topic name. Neither field is set if the cluster would not answer. */
export interface TopicLookup {
  id?: string;
  absent?: boolean;
}

export interface TopicDirectory {
  nameOf(topicId: string): string | undefined;
  /**
   * Starts finding the topic's id. The returned object may be filled in later, but before the
   * flush's reports are built.
   */
  lookUp(name: string): TopicLookup;
}

/** A topic as one request gave it. */
export interface TopicRef {
  /** The name or the id, whichever was given. */
  readonly key: string;
  readonly id: string | undefined;
}

/**
 * A topic that clients have used since the last flush. Its missing name or id must be looked up.
 */
export interface TopicInUse extends TopicRef {
  readonly firstLookup: TopicLookup | undefined;
  /**
   * True if a broker has served or accepted something on the topic, which proves that it existed.
   */
  existed: boolean;
}

export class Topics {
  watched = new WatchedTopics([]);
  readonly directory: TopicDirectory;
  /** Ids of topics that clients have used, and whose names the cluster will not tell the proxy. */
  readonly #nameless = new LRUCache<string, true>({
    maxSize: MAX_NAMELESS,
    sizeCalculation: () => 1,
  });
  #namesInUse = new Map<string, TopicInUse>();
  #idsInUse = new Map<string, TopicInUse>();

  constructor(directory: TopicDirectory) {
    this.directory = directory;
  }

  nameOf({ key, id }: TopicRef): string | undefined {
    return id === undefined ? key : this.directory.nameOf(id);
  }

  watchOf(topic: TopicRef): Watch | undefined {
    const name = this.nameOf(topic);
    if (name !== undefined) return this.watched.of(name);
    return this.watched.any && !this.isNameless(topic) ? UNNAMED_WATCH : undefined;
  }

  isNameless({ id }: TopicRef): boolean {
    return id !== undefined && this.#nameless.has(id);
  }

  markNameless(topicId: string): void {
    this.#nameless.set(topicId, true);
  }

  use({ key, id }: TopicRef, existed: boolean): void {
    if (id !== undefined && this.directory.nameOf(id) !== undefined) return;
    const inUse = id === undefined ? this.#namesInUse : this.#idsInUse;
    const known = inUse.get(key);
    if (known) {
      known.existed ||= existed;
      return;
    }
    const firstLookup = id === undefined ? this.directory.lookUp(key) : undefined;
    inUse.set(key, { key, id, firstLookup, existed });
  }

  takeInUse(): TopicInUse[] {
    const inUse = [...this.#namesInUse.values(), ...this.#idsInUse.values()];
    this.#namesInUse = new Map();
    this.#idsInUse = new Map();
    return inUse;
  }
}

export function topicOf(name = '', topicId?: string): TopicRef {
  return name || !topicId ? { key: name, id: undefined } : { key: topicId, id: topicId };
}
