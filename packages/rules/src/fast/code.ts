/**
 * Builds JavaScript source into which no rule can inject code. Source text comes only from the
 * literal parts of `js` templates and from whole numbers. Names and values from a rule are passed
 * to the generated function as constants.
 */
export class Code {
  readonly #text: string;

  private constructor(text: string) {
    this.#text = text;
  }

  static template(this: void, parts: TemplateStringsArray, ...values: (Code | number)[]): Code {
    const texts = values.map((value) => {
      if (typeof value === 'object') return value.#text;
      if (!Number.isSafeInteger(value) || value < 0) throw new TypeError('not a whole number');
      return String(value);
    });
    return new Code(String.raw(parts, ...texts));
  }

  static lines(statements: readonly Code[]): Code {
    return new Code(statements.map((statement) => statement.#text).join('\n'));
  }

  toString(): string {
    return this.#text;
  }
}

export const js = Code.template;

/** The body of one generated function, and the values that it closes over. */
export class FunctionBuilder {
  readonly #statements: Code[] = [];
  readonly #constants: unknown[] = [];
  #names = 0;

  emit(statement: Code): void {
    this.#statements.push(statement);
  }

  constant(value: unknown): Code {
    const index = this.#constants.length;
    this.#constants.push(value);
    return js`k${index}`;
  }

  /** Returns an unused name for a variable or a label. */
  freshName(): Code {
    return js`v${this.#names++}`;
  }

  /** Emits a `let` statement for the value, and returns the variable's name. */
  variable(value: Code): Code {
    const name = this.freshName();
    this.emit(js`let ${name} = ${value};`);
    return name;
  }

  /**
   * Calls `write` and returns its result. If that is false, the statements it emitted are removed.
   */
  attempt(write: () => boolean): boolean {
    const length = this.#statements.length;
    const written = write();
    if (!written) this.#statements.length = length;
    return written;
  }

  build<Result = void>(): () => Result {
    const constants = this.#constants.map((_, index) => js`const k${index} = k[${index}];`);
    const source = js`${Code.lines(constants)} return () => { ${Code.lines(this.#statements)} };`;
    // oxlint-disable-next-line typescript/no-implied-eval -- see the top of this file
    return new Function('k', `'use strict'; ${source.toString()}`)(this.#constants) as () => Result;
  }
}
