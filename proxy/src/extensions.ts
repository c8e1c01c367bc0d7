import { AuditTap } from './audit/tap.ts';
import type { Extension, ExtensionContext } from './extension.ts';
import { publishQuality } from './quality/publisher.ts';

const FACTORIES: ((context: ExtensionContext) => Extension | undefined)[] = [
  (context) => new AuditTap(context),
  publishQuality,
];

export function createExtensions(context: ExtensionContext): Extension[] {
  return FACTORIES.flatMap((create) => create(context) ?? []);
}
