/**
 * The obvious validating relay, as a program: piped sockets, and the plain engine on each record.
 *
 *   plain-relay.ts PORT BROKER RULE_SPEC_AS_JSON
 *
 * Clients connect to PORT. The next port answers with the counts.
 */
import { createServer as createHttpServer } from 'node:http';
import { connect, createServer } from 'node:net';
import { gatekeeperRuleSpec } from '@kafka-gatekeeper/crds';
import { parseAddress } from '@kafka-gatekeeper/kafka';
import { Produce, readRequestHeader, RecordCursor, splitBatches } from '@kafka-gatekeeper/wire';
import { splitFrames } from '../load/connection.ts';
import type { Counts } from './contender.ts';
import { plainEngine } from './plain-engine.ts';

const [port, broker, spec] = process.argv.slice(2) as [string, string, string];
const validate = plainEngine(gatekeeperRuleSpec.parse(JSON.parse(spec)));
const byOwner = new Map<string, Counts>();

function inspect(frame: Buffer): void {
  const { bodyStart, version } = readRequestHeader(frame, Produce);
  const request = Produce.request.decode(frame.subarray(bodyStart), version);
  const batch = splitBatches(request.topicData[0]!.partitionData[0]!.records!).batches[0]!;
  const cursor = new RecordCursor(batch, batch.payload);
  while (cursor.next()) {
    const { bytes, valueStart, valueLength } = cursor;
    const { owner, violations } = validate(
      bytes.toString('utf8', valueStart, valueStart + valueLength),
    );
    let counts = byOwner.get(owner);
    if (counts === undefined) {
      counts = { records: 0, violations: 0 };
      byOwner.set(owner, counts);
    }
    counts.records++;
    counts.violations += violations;
  }
}

createServer({ noDelay: true }, (client) => {
  const upstream = connect({ ...parseAddress(broker), noDelay: true });
  client.on('data', splitFrames(inspect)).pipe(upstream).pipe(client);
  client.on('error', () => upstream.destroy());
}).listen(Number(port), '127.0.0.1');

createHttpServer((_, response) => response.end(JSON.stringify([...byOwner.values()]))).listen(
  Number(port) + 1,
  '127.0.0.1',
  () => console.log('ready'),
);
