import type { Extension, ExtensionContext } from './extension.ts';

const FACTORIES: ((context: ExtensionContext) => Extension | undefined)[] = [];

export function createExtensions(context: ExtensionContext): Extension[] {
  return FACTORIES.flatMap((create) => create(context) ?? []);
}
