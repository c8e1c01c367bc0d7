/**
 * Matches as ECMA-262 says. It backtracks as JavaScript's own RegExp does, but pays for each step,
 * and so can be stopped. Each part of a pattern becomes a step, which knows the step after it.
 */
import type { AST } from '@eslint-community/regexpp';
import { charge } from '../budget.ts';
import type { CharacterClasses, Direction } from './character-class.ts';
import { Match, MATCHED, type Step } from './match.ts';

const WORD = /\w/;
/** A group's registers are the most that a node needs. */
const REGISTERS_PER_NODE = 3;
const MAX_SINGLE_ALTERNATIVES = 8;

type Counts = Pick<AST.Quantifier, 'min' | 'max'>;

/** A match may start anywhere, so a `.*` in front adds nothing but quadratic work. */
function withoutOptionalStart(alternative: AST.Alternative): AST.Alternative {
  const [first, ...rest] = alternative.elements;
  const isOptional = first?.type === 'Quantifier' && first.min === 0;
  return isOptional ? { ...alternative, elements: rest } : alternative;
}

function isCharacter({ type }: AST.Element): boolean {
  return type === 'Character' || type === 'CharacterClass' || type === 'CharacterSet';
}

function isAtWordBoundary({ text, position }: Match): boolean {
  charge(6);
  return WORD.test(text[position - 1] ?? '') !== WORD.test(text[position] ?? '');
}

export class Backtracker {
  readonly #flags: string;
  readonly #classes: CharacterClasses;
  readonly #hasBackreference: boolean;
  readonly #isAnchored: boolean;
  readonly #first: Step;
  /** A repeat or a group keeps its numbers in a match's registers, from this index on. */
  readonly #registers = new Map<AST.Quantifier | AST.CapturingGroup, number>();
  readonly #groups: AST.CapturingGroup[] = [];

  constructor({ alternatives, raw }: AST.Pattern, flags: string, classes: CharacterClasses) {
    this.#classes = classes;
    this.#flags = flags;
    this.#hasBackreference = /\\[1-9k]/.test(raw);
    this.#isAnchored = alternatives.every(({ elements }) => elements[0]?.raw === '^');
    const needed = this.#hasBackreference ? alternatives : alternatives.map(withoutOptionalStart);
    this.#first = this.#choice(needed, 1, MATCHED);
  }

  /** Gives undefined once it has spent more than `units`, or has too many choices open. */
  test(text: string, units: number): boolean | undefined {
    const match = new Match(text, REGISTERS_PER_NODE * this.#registers.size, units);
    const last = this.#isAnchored ? 0 : text.length;
    for (let start = 0; start <= last; start += match.widthAt(start, 1)) {
      const isMatch = match.reachesEnd(this.#first, start);
      if (match.hasGivenUp) return undefined;
      if (isMatch) return true;
    }
    return false;
  }

  /** Whether a node matches exactly one character, as `[a-z]` and `(.|\n)` do. */
  #isSingle(node: AST.Element): boolean {
    if (node.type !== 'Group' && node.type !== 'CapturingGroup') return isCharacter(node);
    const isOne = ({ elements }: AST.Alternative) =>
      elements.length === 1 && isCharacter(elements[0]!);
    return (
      !this.#hasBackreference &&
      node.alternatives.length <= MAX_SINGLE_ALTERNATIVES &&
      node.alternatives.every(isOne)
    );
  }

  #registersOf(node: AST.Quantifier | AST.CapturingGroup): number {
    if (!this.#registers.has(node))
      this.#registers.set(node, REGISTERS_PER_NODE * this.#registers.size);
    return this.#registers.get(node)!;
  }

  #choice(alternatives: AST.Alternative[], direction: Direction, next: Step): Step {
    const steps = alternatives.map(({ elements }) =>
      (direction === 1 ? elements : elements.toReversed()).reduceRight(
        (after, element) => this.#element(element, direction, after),
        next,
      ),
    );
    return steps.reduceRight((otherwise, first) => (match) => match.prefer(first, otherwise));
  }

  #element(node: AST.Element, direction: Direction, next: Step): Step {
    if (this.#isSingle(node)) return this.#run(node, { min: 1, max: 1 }, direction, next);
    switch (node.type) {
      case 'Quantifier':
        if (!node.greedy || !this.#isSingle(node.element))
          return this.#repeat(node, direction, next);
        return this.#run(node.element, node, direction, next);
      case 'Assertion':
        return this.#assertion(node, next);
      case 'Backreference':
        return this.#backreference(node.resolved as AST.CapturingGroup, direction, next);
      case 'CapturingGroup':
        if (this.#hasBackreference) return this.#capture(node, direction, next);
        return this.#choice(node.alternatives, direction, next);
      default:
        return this.#choice((node as AST.Group).alternatives, direction, next);
    }
  }

  /** Takes as many characters of a class as it may, and then gives them back one at a time. */
  #run(node: AST.Element, { min, max }: Counts, direction: Direction, next: Step): Step {
    const characters = this.#classes.of(node, this.#flags);
    const offer = (match: Match, shortest: number): Step =>
      match.position === shortest ? next : match.prefer(next, giveBack, shortest);
    const giveBack = (match: Match): Step => {
      match.position -= direction * match.widthAt(match.position, -direction as Direction);
      return offer(match, match.note);
    };
    return (match) => {
      if (match.take(characters, min, direction) < min) return undefined;
      const shortest = match.position;
      if (max > min) match.take(characters, max - min, direction);
      return offer(match, shortest);
    };
  }

  #repeat(node: AST.Quantifier, direction: Direction, next: Step): Step {
    const { min, max, greedy } = node;
    const rounds = this.#registersOf(node);
    const roundStart = rounds + 1;
    const decide: Step = (match) => {
      if (match.get(rounds) < min) return startRound;
      if (match.get(rounds) >= max) return next;
      return greedy ? match.prefer(startRound, next) : match.prefer(next, startRound);
    };
    const groupsBefore = this.#groups.length;
    const body = this.#element(node.element, direction, (match) => {
      const isOptional = match.get(rounds) >= min;
      // A round that matches nothing would repeat for ever.
      if (isOptional && match.position === match.get(roundStart)) return undefined;
      if (!isOptional || max < Infinity) match.set(rounds, match.get(rounds) + 1);
      return decide;
    });
    const groupsInside = this.#groups.slice(groupsBefore).map((group) => this.#registersOf(group));
    const startRound: Step = (match) => {
      match.set(roundStart, match.position);
      // Each round forgets what its groups matched before.
      for (const from of groupsInside) match.set(from + 1, match.get(from));
      return body;
    };
    return (match) => {
      match.set(rounds, 0);
      return decide;
    };
  }

  /** A group's registers are the two ends of its text, and where it was last entered. */
  #capture(group: AST.CapturingGroup, direction: Direction, next: Step): Step {
    const from = this.#registersOf(group);
    this.#groups.push(group);
    const body = this.#choice(group.alternatives, direction, (match) => {
      match.set(from, match.get(from + 2));
      match.set(from + 1, match.position);
      return next;
    });
    return (match) => {
      match.set(from + 2, match.position);
      return body;
    };
  }

  #backreference(group: AST.CapturingGroup, direction: Direction, next: Step): Step {
    const from = this.#registersOf(group);
    const fold = (text: string): string => (this.#flags.includes('i') ? text.toLowerCase() : text);
    return (match) => {
      const { text, position } = match;
      const wanted = text.substring(match.get(from), match.get(from + 1));
      charge(8 + wanted.length);
      match.position += direction * wanted.length;
      return fold(text.substring(position, match.position)) === fold(wanted) ? next : undefined;
    };
  }

  #assertion(node: AST.Assertion, next: Step): Step {
    if (node.kind === 'word') {
      return (match) => (isAtWordBoundary(match) === node.negate ? undefined : next);
    }
    if (!('alternatives' in node)) {
      if (node.kind === 'start') return ({ position }) => (position === 0 ? next : undefined);
      return ({ position, text }) => (position === text.length ? next : undefined);
    }
    const body = this.#choice(node.alternatives, node.kind === 'lookahead' ? 1 : -1, MATCHED);
    return (match) => (match.reachesEnd(body, match.position) === node.negate ? undefined : next);
  }
}
