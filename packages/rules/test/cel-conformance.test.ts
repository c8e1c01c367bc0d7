import { tests } from '@bufbuild/cel-spec/testdata/conformance.js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { expect, test } from 'vitest';
import { openBudget } from '../src/cel/budget.ts';
import { checkExpression } from '../src/cel/check-expression.ts';
import { createEvaluator } from '../src/cel/evaluator.ts';
import { Scope } from '../src/cel/scope.ts';

// The other suites are about protocol buffers, namespaces, the checker's output, or extensions
// that rules do not have.
const SUITES = `basic bindings_ext comparisons conversions fields fp_math integer_math lists logic
  macros math_ext parse plumbing string string_ext timestamps`.split(/\s+/);
const NEEDS_PROTOBUF = /TestAllTypes|google\.protobuf\.\w+\{|\.proto[23]\./;

function fromProto(value) {
  const [[kind, content]] = Object.entries(value);
  switch (kind) {
    case 'int64Value':
      return BigInt(content);
    case 'uint64Value':
      return new UnsignedInt(BigInt(content));
    case 'doubleValue':
      return Number(content);
    case 'bytesValue':
      return Buffer.from(content, 'base64');
    case 'nullValue':
      return null;
    case 'typeValue':
      return { name: content };
    case 'listValue':
      return (content.values ?? []).map(fromProto);
    case 'mapValue':
      return new Map((content.entries ?? []).map((e) => [fromProto(e.key), fromProto(e.value)]));
    default:
      return content;
  }
}

/** Text that two values share only if they have the same type and content. */
function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (value instanceof Uint8Array) return `bytes ${Buffer.from(value).toString('hex')}`;
  if (value instanceof UnsignedInt) return `uint ${value.value}`;
  if (typeof value !== 'object' || value === null) return `${typeof value} ${value}`;
  if ('name' in value) return `type ${value.name}`;
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return `{${entries
    .map(canonical)
    .sort((a, b) => (a < b ? -1 : 1))
    .join()}}`;
}

function evaluate({ expr, bindings = {} }) {
  const scope = new Scope();
  for (const name of Object.keys(bindings)) scope.variables.add(name);
  const lookUp = (input) =>
    scope.inputs[input].path
      .slice(1)
      .reduce(
        (from, key) => from?.get?.(key),
        fromProto(bindings[scope.inputs[input].path[0]].value),
      );
  let evaluator;
  try {
    evaluator = createEvaluator(checkExpression(expr, scope));
  } catch {
    return 'refused at load';
  }
  openBudget(0, 0);
  const result = evaluator({
    has: (input) => lookUp(input) !== undefined,
    read(input) {
      if (lookUp(input) === undefined) throw new Error('absent');
      return lookUp(input);
    },
  });
  return result instanceof Error ? 'error' : canonical(result);
}

function* cases() {
  for (const suite of tests.suites.filter(({ name }) => SUITES.includes(name))) {
    for (const section of suite.suites) {
      for (const { original } of section.tests ?? []) {
        if (NEEDS_PROTOBUF.test(JSON.stringify(original)) || original.container) continue;
        yield { ...original, id: `${suite.name}/${section.name}/${original.name}` };
      }
    }
  }
}

test('the official CEL cases pass, but for the listed differences', async () => {
  const all = [...cases()];
  const differences = all.flatMap((each) => {
    const wanted = each.evalError
      ? 'error'
      : canonical(fromProto(each.value ?? { boolValue: true }));
    const got = evaluate(each);
    if (got === wanted || (wanted === 'error' && got === 'refused at load')) return [];
    return [`${each.id}: ${got}`];
  });
  const heading = `${all.length - differences.length} of ${all.length} cases pass. The others give:`;
  await expect([heading, ...differences, ''].join('\n')).toMatchFileSnapshot(
    'fixtures/cel-differences.txt',
  );
});
