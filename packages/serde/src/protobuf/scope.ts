/** The tree of a schema's packages and types, in which a field's type is found by its name. */
import type { EnumDeclaration, FileDeclaration, MessageDeclaration } from './declarations.ts';

export class Scope {
  readonly fullName: string;
  /** A package has none of these three. */
  file: FileDeclaration | undefined;
  message: MessageDeclaration | undefined;
  enum: EnumDeclaration | undefined;
  readonly #parent: Scope | undefined;
  readonly #children = new Map<string, Scope>();

  constructor(parent?: Scope, name = '') {
    this.#parent = parent;
    this.fullName = parent?.fullName ? `${parent.fullName}.${name}` : name;
  }

  /** Returns the scope of the file's package. Where two files declare a name, the first wins. */
  addFile(file: FileDeclaration): Scope {
    const parts = file.package.split('.').filter((part) => part !== '');
    const scope = parts.reduce<Scope>((outer, part) => outer.child(part), this);
    scope.#addTypes(file, file);
    return scope;
  }

  child(name: string): Scope {
    if (!this.#children.has(name)) this.#children.set(name, new Scope(this, name));
    return this.#children.get(name)!;
  }

  /** Searches from this scope outwards, but only the outermost for a name that starts with a dot. */
  findType(name: string): Scope | undefined {
    return this.#findOutwards(name.split('.'));
  }

  #findOutwards(parts: readonly string[]): Scope | undefined {
    if (parts[0] === '' && this.#parent === undefined) return this.#findInside(parts.slice(1));
    return this.#findInside(parts) ?? (this.#parent && this.#parent.#findOutwards(parts));
  }

  #findInside(parts: readonly string[], at = 0): Scope | undefined {
    if (at === parts.length) return this.file ? this : undefined;
    const child = this.#children.get(parts[at]!);
    return child && child.#findInside(parts, at + 1);
  }

  #addTypes(types: FileDeclaration | MessageDeclaration, file: FileDeclaration): void {
    for (const declaration of [...types.messages, ...types.enums]) {
      const scope = this.child(declaration.name);
      if (scope.file) continue;
      scope.file = file;
      if ('values' in declaration) {
        scope.enum = declaration;
      } else {
        scope.message = declaration;
        scope.#addTypes(declaration, file);
      }
    }
  }
}
