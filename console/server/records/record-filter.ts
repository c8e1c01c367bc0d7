/** Decides, record by record, what a reader may see. Nothing else may look at a record before it. */
import { qualifiedName, UNKNOWN_OWNER, type GatekeeperRule } from '@kafka-gatekeeper/crds';
import type { RecordView, RuleSet, TopicValidator } from '@kafka-gatekeeper/rules';
import { DEAD_LETTER_HEADER, decodeDeadLetter } from '@kafka-gatekeeper/stored';
import { scopeOf, type Reader, type ReadScope } from '../access/record-grants.ts';
import { OwnerTeams } from '../access/teams.ts';
import { showsRecordsToOwners } from './topic-access.ts';

interface RecordOfTopic {
  readonly topic: string;
  readonly view: RecordView;
}

function readsOwner({ spec }: GatekeeperRule): boolean {
  const { key, keys, header, expression } = spec.owner ?? {};
  return (key ?? keys ?? header ?? expression) !== undefined;
}

/**
 * The known owners under the rules that judged the record. If any rule reads the owner from records,
 * a rule with only a default has no say, or its team would own everybody's records.
 */
function ownersOf(validator: TopicValidator, view: RecordView): string[] {
  const { owner, ruleOwners, leftOut = [], unchecked } = validator.validate(view);
  // To hide the record in silence would tell its owner that it does not exist. The cause is left
  // out, since it can quote a record that is not the caller's.
  if (unchecked)
    throw new Error(
      'cannot tell who owns some records, because the registry gave no schema for them',
    );
  const trusted = validator.rules.filter(showsRecordsToOwners);
  const reading = trusted.filter(readsOwner);
  return (reading.length > 0 ? reading : trusted)
    .map(({ metadata }) => qualifiedName(metadata))
    .filter((name) => !leftOut.includes(name))
    .map((name) => ruleOwners?.find(({ rule }) => rule === name)?.owner ?? owner)
    .filter((each) => each !== UNKNOWN_OWNER);
}

function originalOf(view: RecordView): RecordOfTopic | undefined {
  const letter = decodeDeadLetter({ key: null, value: null, headers: [...view.headers()] });
  if (!letter) return undefined;
  const { topic, timestamp } = letter.header;
  return { topic, view: { ...view, timestamp, headers: () => letter.original.headers } };
}

export class RecordFilter {
  readonly #reader: Reader;
  readonly #rules: RuleSet | undefined;
  readonly #topicPrefix: string;
  readonly #teams: OwnerTeams;
  readonly #letterTopics: ReadonlySet<string | undefined>;

  constructor(reader: Reader, rules: RuleSet | undefined, topicPrefix: string) {
    this.#reader = reader;
    this.#rules = rules;
    this.#topicPrefix = topicPrefix;
    this.#teams = new OwnerTeams(reader.ownerGroups);
    this.#letterTopics = new Set(rules?.rules.map(({ spec }) => spec.deadLetter?.topic));
  }

  /** Fetches the schemas that `mayRead` needs to find owners. Returns undefined if it needs none. */
  prepare(topic: string, views: readonly RecordView[]): Promise<void> | undefined {
    if (!this.#reader.grants.some(({ ownOnly }) => ownOnly)) return undefined;
    const needed = views.flatMap((view) => this.#grantsNeeded(topic, view) ?? []);
    const owned = needed.filter((each) => this.#scope(each.topic) === 'own');
    const fetches = [...Map.groupBy(owned, (each) => each.topic)].flatMap(([source, records]) => {
      const validator = this.#rules?.forTopic(source);
      return (
        validator?.prepare?.(
          records.map(({ view }) => view),
          source,
        )?.() ?? []
      );
    });
    return fetches.length === 0 ? undefined : Promise.all(fetches).then(() => undefined);
  }

  mayRead(topic: string, view: RecordView): boolean {
    return this.#grantsNeeded(topic, view)?.every((each) => this.#isGranted(each)) ?? false;
  }

  /**
   * A dead letter is a copy, so it needs the grant of the record that it was made from. Returns
   * undefined for a letter that does not say where it came from, which nobody may read.
   */
  #grantsNeeded(topic: string, view: RecordView): RecordOfTopic[] | undefined {
    const holdsLetters = this.#letterTopics.has(topic);
    // The header counts too, because a topic keeps its letters after its rule has gone.
    const isLetter = holdsLetters || view.headers().at(-1)?.key === DEAD_LETTER_HEADER;
    if (!isLetter) return [{ topic, view }];
    const original = originalOf(view);
    const atSource = original && this.#grantsNeeded(original.topic, original.view);
    return holdsLetters || !atSource ? atSource : [{ topic, view }, ...atSource];
  }

  #scope(topic: string): ReadScope {
    return scopeOf(this.#reader.grants, topic, this.#topicPrefix);
  }

  #isGranted({ topic, view }: RecordOfTopic): boolean {
    const scope = this.#scope(topic);
    if (scope !== 'own') return scope === 'all';
    const validator = this.#rules?.forTopic(topic);
    const owners = validator ? ownersOf(validator, view) : [];
    const { name, groups } = this.#reader;
    const isTheirs = (owner: string): boolean =>
      groups === undefined ? owner === name : this.#teams.includes(groups, owner);
    return owners.length > 0 && owners.every(isTheirs);
  }
}
