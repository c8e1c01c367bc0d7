import { AuditTap } from './audit/tap.ts';
import type { Extension, ExtensionContext } from './extension.ts';

const FACTORIES: ((context: ExtensionContext) => Extension | undefined)[] = [
  (context) => new AuditTap(context),
];

export function createExtensions(context: ExtensionContext): Extension[] {
  return FACTORIES.flatMap((create) => create(context) ?? []);
}
