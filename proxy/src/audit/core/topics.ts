/**
 * A request gives a topic's name or its id, and a report needs both. A deleted topic's name can be
 * used again, so a name is looked up at its first use in an interval and again after the cut. If
 * the ids agree, it was that topic throughout.
 */
import { DEFAULT_GRID } from '@kafka-gatekeeper/audit';
import { WatchedTopics, type Watch } from './watched-topics.ts';

const MOST_NAMELESS = 100_000;
/** Until its name is known, a topic may be an audited one. */
const UNNAMED_WATCH: Watch = { grid: DEFAULT_GRID, since: 0 };

/** It has neither field where the cluster would not say. */
export interface TopicLookup {
  id?: string;
  absent?: boolean;
}

export interface TopicDirectory {
  nameOf(topicId: string): string | undefined;
  /** The answer may be filled in later, up to when the cut is placed. */
  lookUp(name: string): TopicLookup;
}

/** A topic as one request gave it. */
export interface Topic {
  /** The name or the id, whichever was given. */
  readonly key: string;
  readonly id: string | undefined;
}

/** A topic of which the name or the id has to be found for the next flush. */
export interface TopicInUse extends Topic {
  readonly firstLookup: TopicLookup | undefined;
  /** A broker has served or accepted something on it, so it has existed. */
  existed: boolean;
}

export class Topics {
  watched = new WatchedTopics([]);
  readonly directory: TopicDirectory;
  /** Ids that have carried records, and that the cluster will not name to the proxy. */
  readonly #nameless = new Set<string>();
  #namesInUse = new Map<string, TopicInUse>();
  #idsInUse = new Map<string, TopicInUse>();

  constructor(directory: TopicDirectory) {
    this.directory = directory;
  }

  nameOf({ key, id }: Topic): string | undefined {
    return id === undefined ? key : this.directory.nameOf(id);
  }

  watchOf(topic: Topic): Watch | undefined {
    const name = this.nameOf(topic);
    if (name !== undefined) return this.watched.of(name);
    return this.watched.any && !this.isNameless(topic) ? UNNAMED_WATCH : undefined;
  }

  isNameless({ id }: Topic): boolean {
    return id !== undefined && this.#nameless.has(id);
  }

  giveUpNaming(topicId: string): void {
    if (this.#nameless.size >= MOST_NAMELESS) this.#nameless.clear();
    this.#nameless.add(topicId);
  }

  use({ key, id }: Topic, existed: boolean): void {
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

export function topicOf(name = '', topicId?: string): Topic {
  return name || !topicId ? { key: name, id: undefined } : { key: topicId, id: topicId };
}
