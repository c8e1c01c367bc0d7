/** Something wrong with a resource. */
export interface Problem {
  /** The place in the resource, as a list of keys and indexes. */
  readonly path: readonly (string | number)[];
  /** The problem's `path` as text, such as `spec.fields[2].rule`. */
  readonly field: string;
  readonly message: string;
  readonly expression?: string;
  /** The position of the fault in `expression`, in characters counted from 1. */
  readonly column?: number;
}

export interface FileProblem extends Problem {
  readonly file: string;
  readonly line?: number;
}

const PROBLEMS_SHOWN = 20;

export function problemAt(path: Problem['path'], message: string): Problem {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return { path, field: steps.join('').replace(/^\./, ''), message };
}

/** Shows the line of the expression that has the fault, with a `^` under the faulty place. */
function pointAt(expression: string, column: number): string {
  const before = expression.slice(0, column - 1).split('\n');
  const line = expression.split('\n')[before.length - 1]!;
  return `\n    ${line}\n    ${' '.repeat(before.at(-1)!.length)}^`;
}

export function describeProblem({
  file,
  line,
  field,
  message,
  expression,
  column,
}: FileProblem): string {
  const place = [line === undefined ? file : `${file}:${line}`, field].filter(Boolean).join(': ');
  return `${place}: ${message}${expression === undefined ? '' : pointAt(expression, column ?? 1)}`;
}

/** Thrown when rules cannot be loaded. The message lists the problems. */
export class RuleError extends Error {
  override readonly name = 'RuleError';
  readonly problems: readonly FileProblem[];

  constructor(problems: readonly FileProblem[]) {
    const lines = problems.slice(0, PROBLEMS_SHOWN).map(describeProblem);
    if (problems.length > PROBLEMS_SHOWN)
      lines.push(`and ${problems.length - PROBLEMS_SHOWN} more`);
    super(lines.join('\n'));
    this.problems = problems;
  }

  /** Makes the error for a problem that concerns a whole file, not one field of it. */
  static inFile(file: string, message: string, line?: number): RuleError {
    return new RuleError([{ ...problemAt([], message), file, line }]);
  }
}
