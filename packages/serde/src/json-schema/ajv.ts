/** Sets Ajv up to walk a value, and to call our own functions on the way. */
import type { Ajv2020, CodeKeywordDefinition } from 'ajv/dist/2020.js';
import type { Fault } from './faults.ts';
import type { Json } from './json-value.ts';
import { loadAjv } from './load-libraries.cjs';
import type { Pattern } from './patterns/pattern.ts';

export type Hook = (value: Json) => Fault | undefined;

/**
 * In the schemas for this Ajv, `firstHook` and `lastHook` hold indexes into `hooks`, and the keys
 * of `patternProperties` are indexes into `patterns`.
 */
export function createAjv(hooks: readonly Hook[], patterns: readonly Pattern[]): Ajv2020 {
  const { Ajv2020, _ } = loadAjv();
  const regExp = (index: string) => ({
    test: (key: string) => patterns[Number(index)]!.test(key),
    toString: () => index,
  });
  const ajv = new Ajv2020({
    meta: false,
    validateSchema: false,
    addUsedSchema: false,
    strict: false,
    logger: false,
    messages: false,
    ownProperties: true,
    loopRequired: 1,
    code: { optimize: false, regExp: Object.assign(regExp, { code: 'regExp' }) },
  });
  // The constructor forces this on. See unevaluated.ts.
  ajv.opts.unevaluated = false;

  const callsHook: Omit<CodeKeywordDefinition, 'keyword'> = {
    error: { message: '', params: ({ params }) => _`{cause: ${params.cause}}` },
    code(context) {
      const { gen, data } = context;
      const table = gen.scopeValue('keyword', { ref: hooks });
      const cause = gen.const('cause', _`${table}[${context.schema as number}](${data})`);
      context.setParams({ cause });
      context.fail(_`${cause} !== undefined`);
    },
  };
  ajv.addKeyword({ ...callsHook, keyword: 'firstHook', before: 'not' });
  ajv.addKeyword({ ...callsHook, keyword: 'lastHook', post: true });
  return ajv;
}
