/** What the words of a field's name say about its values. */
import type { Path } from '@kafka-gatekeeper/rules';

function anyOf(words: string): RegExp {
  return new RegExp(`^(${words.trim().replace(/\s+/g, '|')})s?$`);
}

const MONEY = anyOf(`amount amt price cost total subtotal fee tax balance discount revenue salary
  charge payment refund spend credit debit usd eur gbp`);
const QUANTITY = anyOf('quantity qty unit usage');
const COUNTED = anyOf('count cent micro minor num item byte ms page');
const TIME = anyOf('at time timestamp ts date epoch created updated modified expires expiry when');
const IDENTIFIER = anyOf(`id uuid guid key code number no nr zip zipcode postcode postal phone sku
  version specversion ref reference account iban pin name hash`);
const SIGNED = anyOf(`balance delta diff change offset adjustment profit net temperature temp lat
  latitude lon lng longitude x y z`);
const CATEGORY = anyOf(`status state type kind category class level severity priority tier plan op
  operation action event method mode channel stage phase env environment frequency unit result
  outcome role color colour size platform region zone country locale language format protocol scheme
  direction side reason model interval period term visibility segment step verb device os browser`);
const PEOPLE = anyOf(`user login author customer client contact employee member patient assignee
  reviewer approver agent manager sender recipient actor owner player participant account`);
const SECRET = anyOf('secret password credential token auth authorization cookie');
const LABELS = anyOf('tag label annotation');
const NAMING = anyOf('name id code key slug');
/** The likeliest first. */
const OWNERS = [
  'owner team squad',
  'tenant department',
  'producer account subaccount org organization organisation project workspace',
  'provider source service app application system',
  'merchant vendor partner publisher seller shop store',
].map(anyOf);

function wordsIn(key: string): string[] {
  const spaced = key.replace(/([a-z\d])([A-Z])/g, '$1 $2');
  return spaced.toLowerCase().match(/[a-z]+/g) ?? [];
}

export class FieldName {
  readonly #words: string[];
  readonly #outerWords: string[];

  constructor(path: Path) {
    const keys = path.filter((step) => typeof step === 'string');
    this.#words = wordsIn(keys.at(-1) ?? '');
    this.#outerWords = keys.slice(0, -1).flatMap(wordsIn);
  }

  #has(words: RegExp): boolean {
    return this.#words.some((word) => words.test(word));
  }

  #endsIn(words: RegExp): boolean {
    return words.test(this.#words.at(-1) ?? '');
  }

  get isMoney(): boolean {
    return this.#has(MONEY) && !this.#has(COUNTED) && !this.isIdentifier && !this.isCategory;
  }

  get isQuantity(): boolean {
    return this.#has(QUANTITY);
  }

  get isTime(): boolean {
    return this.#has(TIME) && !this.isIdentifier;
  }

  get isIdentifier(): boolean {
    return this.#endsIn(IDENTIFIER);
  }

  get isSigned(): boolean {
    return this.#has(SIGNED);
  }

  get isCurrency(): boolean {
    return this.#has(/^(currency|ccy)$/);
  }

  /** A `status_code` is one, and a `code` is not. */
  get isCategory(): boolean {
    return CATEGORY.test(this.#words.findLast((word) => word !== 'code') ?? '');
  }

  get isInSecret(): boolean {
    return [...this.#outerWords, ...this.#words].some((word) => SECRET.test(word));
  }

  /** Whether a map's keys are data, as in `tags`, `users` and `cost_by_team`. */
  get hasDataAsKeys(): boolean {
    const isPeople = this.#endsIn(PEOPLE) && this.#endsIn(/s$/);
    const isGrouped = this.#words.slice(0, -1).some((word) => /^(by|per)$/.test(word));
    return isPeople || isGrouped || this.#endsIn(LABELS);
  }

  /** Lower is likelier. Undefined if the name does not sound like an owner's. */
  get ownerRank(): number | undefined {
    const subject = this.#words.findLast((word) => !NAMING.test(word));
    const isSecret = this.#endsIn(/^key$/);
    const rank = OWNERS.findIndex((words) => words.test(subject ?? this.#outerWords.at(-1) ?? ''));
    if (rank < 0 || isSecret) return undefined;
    // People would rather read a name than an id.
    return this.#endsIn(/^id$/) ? rank + 0.5 : rank;
  }
}
