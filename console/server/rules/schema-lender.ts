/** Answers what trials ask of the schema registry. All share the auditor's client, and its limits. */
import { setTimeout as delay } from 'node:timers/promises';
import { OutsideSchema, Unchecked } from '@kafka-gatekeeper/serde';
import type { SchemaId, SchemaLookup, SchemaQuery } from '@kafka-gatekeeper/serde';
import { waitAtMost } from '@kafka-gatekeeper/service';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { Lender, LentLatest, LentSchema } from './borrowed-schemas.ts';
import type { SchemaAccess } from './schema-access.ts';

/** Half of a trial's time, so that a registry that hangs is not taken for a costly rule. */
const PATIENCE_MS = 2500;
const PAUSE_MS = 200;
/** The latest schemas of this many subjects are asked for in each period, and kept until its end. */
const SUBJECTS_PER_PERIOD = 32;
const PERIOD_MS = 5000;

const ONLY_ADMINS = 'Only admins may use other schemas here';

function notForViewers(subject: string): string {
  return `no rule in force has the subject ${subject}. ${ONLY_ADMINS}`;
}

export class SchemaLender {
  readonly #registry: SchemaLookup;
  readonly #latest = new Map<string, Promise<LentLatest>>();
  #periodEnd = 0;

  constructor(registry: SchemaLookup) {
    this.#registry = registry;
  }

  forTrial(access: SchemaAccess): Lender {
    let deadline: number | undefined;
    const timeLeft = (): number => {
      deadline ??= performance.now() + PATIENCE_MS;
      return Math.max(deadline - performance.now(), 0);
    };
    return {
      schemas: async (topic, queries) => {
        const allowed = access.seesAll ? undefined : access.subjectsOf(topic);
        const subjectsFor = ({ subject }: SchemaQuery): string[] | undefined =>
          allowed && subject !== undefined ? [subject, ...allowed] : allowed;
        const mayAsk = ({ subject }: SchemaQuery): boolean =>
          subject === undefined || access.mayRead(subject);
        const asked = queries.filter(mayAsk).flatMap((query) => {
          return subjectsFor(query)?.map((subject) => ({ id: query.id, subject })) ?? query;
        });
        await this.#fetch(asked, timeLeft);
        return queries.map((query) => {
          if (!mayAsk(query)) return { unchecked: notForViewers(query.subject!) };
          return this.#refusal(query, subjectsFor(query), topic) ?? this.#lend(query);
        });
      },
      latest: async (subject) => {
        if (!access.mayRead(subject)) return { refusal: notForViewers(subject) };
        let answer: LentLatest = { refusal: 'the schema registry has not answered in time' };
        const asking = this.#latestOf(subject).then((latest) => (answer = latest));
        await waitAtMost(timeLeft(), asking);
        return answer;
      },
    };
  }

  async #fetch(queries: readonly SchemaQuery[], timeLeft: () => number): Promise<void> {
    for (;;) {
      await waitAtMost(timeLeft(), this.#registry.prepare(queries, 'playground')?.());
      const isOpen = queries.some((query) => 'unchecked' in this.#lend(query));
      if (!isOpen || timeLeft() < PAUSE_MS) return;
      await delay(PAUSE_MS);
    }
  }

  /** Refuses a schema that is in none of `subjects`. It does not tell whether the id exists. */
  #refusal(
    { id, subject }: SchemaQuery,
    subjects: readonly string[] | undefined,
    topic: string,
  ): LentSchema | undefined {
    if (subjects === undefined) return undefined;
    const answers = subjects.map((each) => this.#isVersionOf(id, each));
    if (answers.includes(true)) return undefined;
    const open = answers.find((answer) => answer instanceof Unchecked);
    if (open) return { unchecked: open.cause };
    if (subject !== undefined) return { outside: `schema ${id} is not a version of ${subject}` };
    return {
      unchecked: `schema ${id} is in no subject of a rule in force on ${topic}. ${ONLY_ADMINS}`,
    };
  }

  #isVersionOf(id: SchemaId, subject: string): boolean | Unchecked {
    const schema = this.#registry.schema(id);
    if (schema instanceof Unchecked) return schema;
    return !(schema instanceof OutsideSchema) && this.#registry.isVersionOf(id, subject);
  }

  #lend({ id, subject }: SchemaQuery): LentSchema {
    const schema = this.#registry.schema(id);
    if (schema instanceof Unchecked) return { unchecked: schema.cause };
    if (schema instanceof OutsideSchema) return { outside: schema.cause };
    const isInSubject = subject === undefined || this.#registry.isVersionOf(id, subject);
    if (isInSubject instanceof Unchecked) return { unchecked: isInSubject.cause };
    return { source: schema.source, isInSubject };
  }

  #latestOf(subject: string): Promise<LentLatest> {
    if (performance.now() > this.#periodEnd) {
      this.#latest.clear();
      this.#periodEnd = performance.now() + PERIOD_MS;
    }
    const known = this.#latest.get(subject);
    if (known) return known;
    if (this.#latest.size >= SUBJECTS_PER_PERIOD)
      return Promise.resolve({ refusal: 'trials have just asked for too many subjects' });
    const asking = this.#registry.latest(subject).then(
      (schema) => ({ source: schema?.source }),
      (error: unknown) => ({ refusal: `${subject}: ${messageOf(error)}` }),
    );
    this.#latest.set(subject, asking);
    return asking;
  }
}
