import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { parseRules, recordView } from '../../../rules/src/index.ts';
import { reasons, scratchDirectory } from '../../../rules/test/rules.ts';
import { parseSchema } from '../../../serde/src/index.ts';
import { textOf } from '../../../serde/test/json-schema/checking.ts';
import { fromFile, importRule } from '../../src/import/import-rule.ts';

/** The rule as text and as data, and `judge`, which gives a value's violations or "valid". */
function loaded({ yaml, summary }) {
  const rule = parse(yaml);
  const validator = parseRules(yaml, 'rule.yaml').forTopic(rule.spec.topics[0]);
  const judge = (value) => {
    const record = recordView({ value: Buffer.isBuffer(value) ? '' : textOf(value) });
    const binary = Buffer.isBuffer(value) && {
      bytes: value,
      valueStart: 0,
      valueLength: value.length,
    };
    return reasons(validator.validate({ ...record, ...binary }));
  };
  return { yaml, summary, rule, fields: rule.spec.fields, judge };
}

/** Imports the first of the files. */
export async function importFiles(files, options = {}) {
  const directory = scratchDirectory();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), Buffer.isBuffer(content) ? content : textOf(content));
  }
  const source = await fromFile(join(directory, Object.keys(files)[0]), options);
  return loaded(importRule(source, options));
}

/** The rule holds no schema, so only its fields judge a record. */
export function importJson(json) {
  const schema = parseSchema({ format: 'JSON Schema', text: textOf(json) });
  return loaded(
    importRule({ schema, origin: 'a test', part: 'value', advice: [] }, { topic: ['t'] }),
  );
}
