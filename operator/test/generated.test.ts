import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { definitions } from '../../crds/scripts/definitions.ts';
import { generatedFiles } from '../scripts/generated-files.ts';
import { SHARD_COUNT } from '../src/plan/shard-set.ts';
import { readChartFile } from './samples.ts';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');

test.for([...generatedFiles()].map(([path, contents]) => ({ path, contents })))(
  '$path is what "make generate" writes',
  ({ path, contents }) => expect(read(path)).toBe(contents),
);

test('every field of the CRDs has a description', () => {
  const undescribed = (schema: any, path: string): string[] =>
    Object.entries<any>((schema.items ?? schema).properties ?? {}).flatMap(([name, field]) => [
      ...(field.description ? [] : [`${path}.${name}`]),
      ...undescribed(field, `${path}.${name}`),
    ]);
  const schemas = Object.values<any>(definitions).map(
    (crd) => crd.spec.versions[0].schema.openAPIV3Schema,
  );
  expect(schemas.map(({ properties }) => Object.keys(properties))).toEqual([
    ['spec', 'status'],
    ['spec', 'status'],
  ]);
  expect(schemas.flatMap((schema) => undescribed(schema, ''))).toEqual([]);
});

test("the chart's default image tag is this version", () => {
  expect(parse(readChartFile('Chart.yaml')).appVersion).toBe(
    JSON.parse(read('package.json')).version,
  );
});

test('the chart lets the operator mirror every shard', () => {
  expect(readChartFile('templates/rbac.yaml')).toContain(`range until ${SHARD_COUNT} `);
});

test('every alert has a promtool test in which it fires with an owner, and is in the docs', () => {
  const rules = parse(readChartFile('files/alerts.yaml')).groups.flatMap(
    (group: any) => group.rules,
  );
  const names = rules.flatMap(({ alert }: any) => alert ?? []);
  const firing = ['operator/test', 'e2e/kafka/monitors']
    .flatMap((folder) => parse(read(`${folder}/alerts.promtool.yaml`)).tests)
    .flatMap((group: any) => group.alert_rule_test)
    .filter(({ exp_alerts }: any) => exp_alerts?.every(({ exp_labels }: any) => exp_labels.owner));
  expect(new Set(firing.map(({ alertname }: any) => alertname))).toEqual(new Set(names));
  expect(names.filter((name: string) => !read('docs/reference/alerts.md').includes(name))).toEqual(
    [],
  );
});
