/** Decides, record by record, what a reader may see. Nothing else may look at a record before it. */
import { UNKNOWN_OWNER } from '@kafka-gatekeeper/crds';
import type { RecordView, RuleSet, TopicValidator } from '@kafka-gatekeeper/rules';
import { DEAD_LETTER_HEADER, decodeDeadLetter } from '@kafka-gatekeeper/stored';
import { scopeOf, type Reader } from '../access/record-grants.ts';
import { OwnerTeams } from '../access/teams.ts';
import { letterSources } from './topic-access.ts';

/** The owners under the rules that judged the record. A rule that left it out names nobody. */
async function ownersOf(validator: TopicValidator, view: RecordView): Promise<string[]> {
  await validator.prepare?.([view], 'console')?.();
  const { owner, ruleOwners, leftOut = [], unchecked } = validator.validate(view);
  // To hide the record in silence would tell its owner that it does not exist.
  if (unchecked) throw new Error(`cannot tell who owns a record: ${unchecked.cause}`);
  if (leftOut.length === validator.rules.length) return [];
  const owners = ruleOwners?.map((each) => each.owner) ?? [owner];
  return owners.filter((each) => each !== UNKNOWN_OWNER);
}

export class RecordFilter {
  readonly #reader: Reader;
  readonly #rules: RuleSet | undefined;
  readonly #topicPrefix: string;
  readonly #teams: OwnerTeams;

  constructor(reader: Reader, rules: RuleSet | undefined, topicPrefix: string) {
    this.#reader = reader;
    this.#rules = rules;
    this.#topicPrefix = topicPrefix;
    this.#teams = new OwnerTeams(reader.ownerGroups);
  }

  /** Returns those of a topic's records that the reader may see. */
  async visible<Item extends { view: RecordView }>(
    topic: string,
    records: readonly Item[],
  ): Promise<Item[]> {
    const holdsLetters = letterSources(this.#rules?.rules ?? [], topic).length > 0;
    const seesAll = !holdsLetters && this.#scope(topic) === 'all';
    const shown: Item[] = [];
    for (const record of records) {
      const { view } = record;
      if ((seesAll && !isLetter(view)) || (await this.#mayRead(topic, view))) shown.push(record);
    }
    return shown;
  }

  #scope(topic: string): ReturnType<typeof scopeOf> {
    return scopeOf(this.#reader.grants, topic, this.#topicPrefix);
  }

  async #mayRead(topic: string, view: RecordView): Promise<boolean> {
    const holdsLetters = letterSources(this.#rules?.rules ?? [], topic).length > 0;
    if (holdsLetters) return this.#mayReadLetter(view);
    if (!(await this.#isGranted(topic, view))) return false;
    // A topic keeps its letters after the last rule has stopped naming it.
    return !isLetter(view) || this.#mayReadLetter(view);
  }

  /** A dead letter is a copy, so it is as private as the record that it was made from. */
  async #mayReadLetter(view: RecordView): Promise<boolean> {
    const letter = decodeDeadLetter({ key: null, value: null, headers: [...view.headers()] });
    if (!letter) return false;
    const { topic, timestamp } = letter.header;
    return this.#mayRead(topic, { ...view, timestamp, headers: () => letter.original.headers });
  }

  async #isGranted(topic: string, view: RecordView): Promise<boolean> {
    const scope = this.#scope(topic);
    if (scope !== 'own') return scope === 'all';
    const validator = this.#rules?.forTopic(topic);
    const owners = validator ? await ownersOf(validator, view) : [];
    const { name, groups } = this.#reader;
    if (groups === undefined) return owners.includes(name);
    return owners.some((owner) => this.#teams.includes(groups, owner));
  }
}

function isLetter(view: RecordView): boolean {
  return view.headers().at(-1)?.key === DEAD_LETTER_HEADER;
}
