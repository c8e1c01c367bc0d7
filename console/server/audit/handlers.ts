import { hash } from 'node:crypto';
import {
  hasAcknowledgement,
  MAX_ACKNOWLEDGEMENTS,
  withRemedy,
  summariseTopics,
  unacknowledgedIn,
  unacknowledgedOf,
  unverifiableIn,
  type GroupView,
} from '@kafka-gatekeeper/ledger/view';
import { messageOf } from '@kafka-gatekeeper/wire';
import type { ClusterContext } from '../cluster-context.ts';
import { HttpError } from '../http/http-error.ts';
import type { Router } from '../http/router.ts';
import * as routes from './routes.ts';

type AuditContext = Pick<ClusterContext, 'audit' | 'history' | 'unauditedGroups'>;

export function addAuditHandlers(router: Router, cluster: AuditContext): void {
  addVerdictHandlers(router, cluster);
  addAcknowledgementHandlers(router, cluster);
  addHistoryHandler(router, cluster);
}

function addVerdictHandlers(router: Router, { audit, unauditedGroups }: AuditContext): void {
  router.api(routes.getAudit, (context) => {
    const topics = summariseTopics(audit.partitions(), audit.findings());
    return context.json({ ...audit.freshness(), topics, notAudited: [...unauditedGroups()] }, 200);
  });

  router.api(routes.listAuditedPartitions, (context) => {
    const { topic, partition, group } = context.req.valid('query');
    const partitions = audit
      .partitions()
      .filter((each) => matches(topic, each.topic) && matches(partition, each.partition))
      .map((each) => {
        const groups = each.groups.filter((one) => matches(group, one.group));
        return { ...each, groups: groups.map(withRemedies) };
      })
      .filter((each) => group === undefined || each.groups.length > 0);
    const notAudited = unauditedGroups().filter(
      (each) => matches(topic, each.topic) && matches(group, each.group),
    );
    return context.json({ ...audit.freshness(), partitions, notAudited }, 200);
  });

  router.api(routes.listFindings, (context) => {
    const { topic, group, state } = context.req.valid('query');
    const findings = audit
      .findings()
      .filter((each) => matches(topic, each.topic) && matches(state, each.state))
      .filter((each) => each.group === null || matches(group, each.group));
    return context.json({ ...audit.freshness(), findings }, 200);
  });
}

function addAcknowledgementHandlers(router: Router, { audit }: AuditContext): void {
  router.api(routes.acknowledgeFindingById, async (context) => {
    const { id } = context.req.valid('param');
    const { note = '' } = context.req.valid('json');
    const by = context.get('adminName');
    const result = await audit.acknowledge(id, by, note).catch(notStored);
    if (!result) throw new HttpError(404, `no finding has the id ${JSON.stringify(id)}`);
    if (!hasAcknowledgement(result, by, note)) {
      const limit = `a finding keeps ${MAX_ACKNOWLEDGEMENTS} acknowledgements, and this one is full`;
      throw new HttpError(409, `${limit}, so yours was not added`);
    }
    // The same acknowledgement is one change, however often it is sent and to whichever replica.
    context.set('changeId', hash('sha256', JSON.stringify([id, by, note])));
    return context.json(result, 200);
  });

  router.api(routes.acknowledgeUnverifiableRanges, async (context) => {
    const { topic, group, note = '', partitions: within } = context.req.valid('json');
    const change = `Acknowledge the unverifiable offsets of ${group} on ${topic}`;
    context.set('change', note ? `${change}: ${note}` : change);
    if (!audit.freshness().loaded) {
      throw new HttpError(503, 'the auditor has not read its state from Kafka yet');
    }
    const partitions = audit.partitions().filter((each) => each.topic === topic);
    if (!partitions.some(({ groups }) => groups.some((each) => each.group === group))) {
      const names = `${JSON.stringify(group)} is not audited on the topic ${JSON.stringify(topic)}`;
      throw new HttpError(404, `the group ${names}`);
    }
    const wanted = within?.map((each) => ({ ...each, topic, group }));
    const acknowledged = wanted
      ? unacknowledgedIn(partitions, wanted)
      : unacknowledgedOf(partitions, group);
    // A note is about all that its writer saw, even if another admin has acknowledged it since.
    const noted = wanted && note ? unverifiableIn(partitions, wanted) : acknowledged;
    await audit.acknowledgeUnverifiable(noted, context.get('adminName'), note).catch(notStored);
    return context.json({ acknowledged }, 200);
  });
}

function notStored(error: unknown): never {
  throw new HttpError(503, messageOf(error));
}

function addHistoryHandler(router: Router, { history }: AuditContext): void {
  router.api(routes.listAuditDays, async (context) => {
    try {
      return context.json(await history.list(context.req.valid('query')), 200);
    } catch (error) {
      if (error instanceof RangeError) throw new HttpError(400, error.message, 'from');
      throw new HttpError(503, messageOf(error));
    }
  });
}

function withRemedies(group: GroupView): GroupView {
  return { ...group, ranges: group.ranges.map(withRemedy) };
}

function matches<Value>(filter: Value | undefined, value: Value): boolean {
  return filter === undefined || filter === value;
}
