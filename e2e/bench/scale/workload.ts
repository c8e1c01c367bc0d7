/** The rules and the requests of one pass over a load. */
import { buildBatch, encodeRequest, Produce } from '@kafka-gatekeeper/wire';
import { auditPolicy, gatekeeperRule } from '../../src/index.ts';
import { type Row, SMALL } from '../load/datasets.ts';

export const PRODUCE_VERSION = 11;

export interface LoadShape {
  connections: number;
  topics: number;
  /** The partitions of each topic. A request has a batch for every partition. */
  partitions: number;
  /** The number of rules that check each record. */
  rules: number;
  /** The number of rules on topics with no traffic. Each pass changes all of them. */
  reloadedRules: number;
  /** The number of owners. If this is set, each pass ends with a scrape of the metrics. */
  owners?: number;
  recordBytes: number;
  batchRecords: number;
  requests: number;
}

export interface Workload {
  frames: Buffer[];
  records: number;
  violations: number;
}

const many = <T>(length: number, make: (index: number) => T): T[] =>
  Array.from({ length }, (_, index) => make(index));

/** Each number gives another expression, so that no two rules share their compiled form. */
function ruleOn(topics: string, name: string, number: number): object {
  const checks = [{ name: 'ceiling', rule: `Cost < ${1000 + number}` }];
  return gatekeeperRule(name, { ...SMALL.spec, checks, topics: [topics] });
}

export function rulesOf(shape: LoadShape, prefix: string, edition: number): object[] {
  const { rules, reloadedRules } = shape;
  return [
    auditPolicy('all', { topics: [`${prefix}*`] }),
    ...many(rules, (n) => ruleOn(`${prefix}*`, `rule-${n}`, n)),
    ...many(reloadedRules, (n) => ruleOn(`idle-${n}`, `idle-${n}`, edition * reloadedRules + n)),
  ];
}

function rowOf({ owners = 50, recordBytes }: LoadShape, index: number): Row {
  const { value, violations } = SMALL.rows[index % SMALL.rows.length]!;
  // Each owner gets a hundred rows in a row, so that each has one bad row.
  const Team = `team-${Math.floor(index / 100) % owners}`;
  let text = JSON.stringify({ ...JSON.parse(value.toString()), Team }).slice(0, -1);
  for (let n = 0; text.length < recordBytes; n++) text += `,"Column${n}":"value ${index * n}"`;
  return { value: Buffer.from(`${text}}`), violations };
}

export function workloadOf(shape: LoadShape, topics: string[]): Workload {
  const workload: Workload = { frames: [], records: 0, violations: 0 };
  const nextBatch = (): Buffer => {
    const rows = many(shape.batchRecords, () => rowOf(shape, workload.records++));
    for (const { violations } of rows) workload.violations += violations * shape.rules;
    return buildBatch(rows);
  };
  const header = { version: PRODUCE_VERSION, correlationId: 0, clientId: 'bench' };
  workload.frames = many(shape.requests, (request) => {
    const partitionData = many(shape.partitions, (index) => ({ index, records: nextBatch() }));
    const topicData = [{ name: topics[request % topics.length]!, partitionData }];
    return encodeRequest(Produce, header, { acks: -1, timeoutMs: 60_000, topicData });
  });
  return workload;
}
