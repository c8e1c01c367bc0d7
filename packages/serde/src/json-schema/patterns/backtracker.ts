/**
 * Matches as ECMA-262 says, mainly for what RE2 lacks: lookarounds and backreferences. It
 * backtracks as JavaScript's own RegExp does, but pays for each step, and so can be stopped.
 */
import type { AST } from '@eslint-community/regexpp';
import { charge, OverBudget } from '../budget.ts';

const UNITS_PER_STEP = 2;
const UNITS_PER_CAPTURE = 16;
/** Bounds the memory of one match. */
const MAX_OPEN_CHOICES = 200_000;
const WORD = /\w/;

type Task =
  | AST.Element
  | AST.Alternative
  /** A repeat that has matched `count` times, last from `from`. */
  | { type: 'Repeat'; node: AST.Quantifier; count: number; from: number }
  | { type: 'EndOfGroup'; node: AST.CapturingGroup; from: number };

/** Lists that share their tails, so that saving a state copies nothing. */
type List<T> = { readonly head: T; readonly tail: List<T> } | undefined;

/** What a group matched. A new round of a repeat sets all groups inside it back to no text. */
interface Capture {
  readonly node: AST.CapturingGroup | AST.Quantifier;
  readonly text: string;
}

interface State {
  readonly position: number;
  readonly tasks: List<Task>;
  readonly captures: List<Capture>;
}

type Direction = 1 | -1;

export class Backtracker {
  readonly #pattern: AST.Pattern;
  readonly #flags: string;
  readonly #hasBackreference: boolean;
  /** A class matches one character, so JavaScript's own RegExp is safe for it. */
  readonly #classes = new Map<AST.Node, RegExp>();

  constructor(pattern: AST.Pattern, isUnicode: boolean) {
    this.#pattern = pattern;
    this.#flags = isUnicode ? 'u' : '';
    this.#hasBackreference = /\\[1-9k]/.test(pattern.raw);
  }

  test(text: string): boolean {
    const { alternatives } = this.#pattern;
    const isAnchored = alternatives.every(({ elements }) => elements[0]?.raw === '^');
    const last = isAnchored ? 0 : text.length;
    for (let position = 0; position <= last;) {
      if (this.#match(text, alternatives, { position, tasks: undefined, captures: undefined }, 1)) {
        return true;
      }
      position += characterAt(text, position, 1)?.length ?? 1;
    }
    return false;
  }

  /** Returns the state at the end of the first match. */
  #match(text: string, alternatives: AST.Alternative[], start: State, direction: Direction) {
    const choices = branch(alternatives, start);
    for (let state = choices.pop(); state !== undefined; state = choices.pop()) {
      if (state.tasks === undefined) return state;
      const { head, tail } = state.tasks;
      const rest = { position: state.position, tasks: tail, captures: state.captures };
      charge(UNITS_PER_STEP);
      for (const next of this.#step(text, head, rest, direction)) choices.push(next);
      if (choices.length > MAX_OPEN_CHOICES) throw new OverBudget();
    }
    return undefined;
  }

  /** The states that can follow a task. The last one is tried first. */
  #step(text: string, task: Task, state: State, direction: Direction): State[] {
    const { position } = state;
    switch (task.type) {
      case 'Alternative':
        charge(task.elements.length);
        return [
          (direction === 1 ? task.elements.toReversed() : task.elements).reduce(before, state),
        ];
      case 'Group':
        return branch(task.alternatives, state);
      case 'CapturingGroup':
        return branch(
          task.alternatives,
          before(state, { type: 'EndOfGroup', node: task, from: position }),
        );
      case 'EndOfGroup':
        return [this.#capture(state, task.node, text.substring(task.from, position))];
      case 'Quantifier':
        return this.#repeat(task, 0, state);
      case 'Repeat':
        // A round that matches nothing would repeat for ever.
        if (position === task.from && task.count > task.node.min) return [];
        return this.#repeat(task.node, task.count, state);
      case 'Assertion':
        return this.#assert(text, task, state);
      case 'Backreference': {
        const wanted = captured(task, state.captures);
        charge(wanted.length / 16);
        const isThere =
          direction === 1 ? text.startsWith(wanted, position) : text.endsWith(wanted, position);
        return isThere ? [move(state, direction * wanted.length)] : [];
      }
      default: {
        const character = characterAt(text, position, direction);
        if (character === undefined || !this.#accepts(task, character)) return [];
        return [move(state, direction * character.length)];
      }
    }
  }

  #repeat(node: AST.Quantifier, count: number, state: State): State[] {
    if (count >= node.max) return [state];
    const cleared = this.#capture(state, node, '');
    const counted = before(cleared, {
      type: 'Repeat',
      node,
      count: count + 1,
      from: state.position,
    });
    const again = before(counted, node.element);
    if (count < node.min) return [again];
    return node.greedy ? [state, again] : [again, state];
  }

  #assert(text: string, node: AST.Assertion, state: State): State[] {
    const { position, tasks, captures } = state;
    if (node.kind === 'word') {
      const isBoundary = WORD.test(text[position - 1] ?? '') !== WORD.test(text[position] ?? '');
      return isBoundary === node.negate ? [] : [state];
    }
    if (!('alternatives' in node)) {
      return position === (node.kind === 'start' ? 0 : text.length) ? [state] : [];
    }
    const direction = node.kind === 'lookahead' ? 1 : -1;
    const start = { position, tasks: undefined, captures };
    const end = this.#match(text, node.alternatives, start, direction);
    if (node.negate) return end ? [] : [state];
    return end ? [{ position, tasks, captures: end.captures }] : [];
  }

  #capture(state: State, node: Capture['node'], text: string): State {
    if (!this.#hasBackreference) return state;
    charge(UNITS_PER_CAPTURE);
    return { ...state, captures: { head: { node, text }, tail: state.captures } };
  }

  #accepts(node: AST.Element, character: string): boolean {
    if (node.type === 'Character') return character.codePointAt(0) === node.value;
    let regex = this.#classes.get(node);
    if (regex === undefined) this.#classes.set(node, (regex = new RegExp(node.raw, this.#flags)));
    return regex.test(character);
  }
}

function before({ position, tasks, captures }: State, task: Task): State {
  return { position, tasks: { head: task, tail: tasks }, captures };
}

function move({ position, tasks, captures }: State, distance: number): State {
  return { position: position + distance, tasks, captures };
}

function branch(alternatives: AST.Alternative[], state: State): State[] {
  charge(alternatives.length);
  return alternatives.map((alternative) => before(state, alternative)).reverse();
}

/** The whole character after a position, or before it. */
function characterAt(text: string, position: number, direction: Direction): string | undefined {
  const pairStart = direction === 1 ? position : position - 2;
  const isPair = (text.codePointAt(pairStart) ?? 0) > 0xffff;
  if (isPair) return text.slice(pairStart, pairStart + 2);
  return text[direction === 1 ? position : position - 1];
}

function captured(reference: AST.Backreference, captures: List<Capture>): string {
  const group = reference.resolved as AST.CapturingGroup;
  for (let list = captures; list !== undefined; list = list.tail) {
    charge(1);
    const { node, text } = list.head;
    const isAround =
      node.type === 'Quantifier' && node.start <= group.start && group.end <= node.end;
    if (node === group || isAround) return text;
  }
  return '';
}
