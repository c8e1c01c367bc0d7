/**
 * Says which of the registry's schemas a trial may use. Every viewer sees the rules in force, and so
 * may see the schemas of their records. The rest of the registry is only for admins.
 */
import { subjectsOf, topicMatches, type GatekeeperRule } from '@kafka-gatekeeper/crds';

function namedSubjects({ spec }: GatekeeperRule): string[] {
  return subjectsOf(spec).map(({ subject }) => subject);
}

function covers({ spec }: GatekeeperRule, topic: string): boolean {
  return spec.topics.some((pattern) => topicMatches(pattern, topic));
}

export class SchemaAccess {
  readonly seesAll: boolean;
  readonly #rules: readonly GatekeeperRule[];

  constructor(inForce: readonly GatekeeperRule[], seesAll: boolean) {
    this.seesAll = seesAll;
    // Otherwise a team could open another's subject by naming it in a rule of its own.
    this.#rules = inForce.filter(({ metadata }) => !metadata.hidesSubjects);
  }

  mayRead(subject: string): boolean {
    if (this.seesAll) return true;
    const [, topic] = /^(.+)-(?:value|key)$/.exec(subject) ?? [];
    return this.#rules.some(
      (rule) => namedSubjects(rule).includes(subject) || (topic && covers(rule, topic)),
    );
  }

  /** The subjects that the topic's records are expected in, of those that the caller may read. */
  subjectsOf(topic: string): string[] {
    const rules = this.#rules.filter((rule) => covers(rule, topic));
    if (rules.length === 0) return [];
    return [...new Set([...rules.flatMap(namedSubjects), `${topic}-value`, `${topic}-key`])];
  }
}
