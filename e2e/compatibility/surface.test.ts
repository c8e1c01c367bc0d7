/** What users' scripts can rely on. A name leaves surface.txt only by hand, with a step in CHANGELOG.md. */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../src/index.ts';
import { flagsByCommand } from './commands.ts';
import { served } from './served.ts';

const SURFACE = join(import.meta.dirname, 'surface.txt');
const read = (path) => readFileSync(join(ROOT, path), 'utf8');

function fieldsOf({ properties = {}, items, enum: values = [] }, path) {
  return [
    ...values.map((value) => `${path}=${String(value)}`),
    ...(items ? fieldsOf(items, `${path}[]`) : []),
    ...Object.entries(properties).flatMap(([name, child]) => [
      `${path}.${name}`,
      ...fieldsOf(child, `${path}.${name}`),
    ]),
  ];
}

async function currentSurface() {
  const { metrics, routes } = await served();
  const library = await import(join(ROOT, 'dist/audit/index.js'));
  const definitions = ['gatekeeperrules', 'auditpolicies'].map(
    (name) => parse(read(`crds/generated/${name}.yaml`)).spec,
  );
  const kinds = {
    flag: [...flagsByCommand()].flatMap(([command, flags]) =>
      flags.map((flag) => `${command} ${flag}`),
    ),
    value: fieldsOf(JSON.parse(read('charts/kafka-gatekeeper/values.schema.json')), ''),
    field: definitions.flatMap(({ names, versions }) =>
      versions.flatMap(({ name, schema }) =>
        fieldsOf(schema.openAPIV3Schema, `${names.kind}/${name}`),
      ),
    ),
    metric: metrics,
    route: routes,
    export: Object.entries(library).flatMap(([name, value]) =>
      Object.getOwnPropertyNames(value.prototype ?? {})
        .filter((member) => member !== 'constructor')
        .map((member) => `${name}.${member}`)
        .concat(name),
    ),
  };
  return new Set(
    Object.entries(kinds).flatMap(([kind, names]) => names.map((name) => `${kind} ${name}`)),
  );
}

test('nothing that was released is gone, and all that is public is listed', async () => {
  const current = await currentSurface();
  const released = new Set(readFileSync(SURFACE, 'utf8').split('\n').filter(Boolean));
  expect([...released.difference(current)], 'removed').toEqual([]);

  if (process.env.UPDATE_SURFACE)
    writeFileSync(SURFACE, `${[...current].sort((a, b) => a.localeCompare(b, 'en')).join('\n')}\n`);
  else
    expect([...current.difference(released)], 'new: run again with UPDATE_SURFACE=1').toEqual([]);
});
