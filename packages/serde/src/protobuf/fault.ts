/** Past this many steps, the middle of a path is left out. */
const MAX_STEPS = 8;

/** What is wrong with a record, and where. The path has only the schema's names and list indexes. */
export class Fault {
  readonly #problem: string;
  readonly #path: string[] = [];

  /** `%` in the problem stands for the place. */
  constructor(problem: string) {
    this.#problem = problem;
  }

  inside(fieldName: string, index?: number): this {
    this.#path.unshift(index === undefined ? fieldName : `${fieldName}[${index}]`);
    return this;
  }

  describe(): string {
    return this.#problem.replace('%', () => this.#place());
  }

  #place(): string {
    const path = this.#path;
    if (path.length === 0) return 'the message';
    if (path.length <= MAX_STEPS) return path.join('.');
    return `${path.slice(0, MAX_STEPS / 2).join('.')}…${path.slice(-MAX_STEPS / 2).join('.')}`;
  }
}
