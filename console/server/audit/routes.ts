import { createRoute, z } from '@hono/zod-openapi';
import { messageOf } from '@kafka-gatekeeper/wire';
import { HttpError } from '../http/http-error.ts';
import {
  withRemedy,
  acknowledgedRanges,
  auditOverview,
  finding,
  findingList,
  partitionList,
  span,
  summariseTopics,
  unacknowledgedIn,
  unacknowledgedOf,
  type AuditView,
  type GroupView,
  type UnauditedGroup,
} from '@kafka-gatekeeper/ledger/view';
import { json, jsonBody, refused, type Api } from '../http/route.ts';
import { errorBody } from '../http/schemas.ts';

const tags = ['Audit'];
const filter = z.object({ topic: z.string().optional(), group: z.string().optional() });
const note = z.string().max(1000).optional();
const notStored = { 503: json('Kafka did not take the acknowledgement in time', errorBody) };

const overviewRoute = createRoute({
  method: 'get',
  path: '/audit',
  tags,
  summary: 'Topics by consumer groups',
  responses: { 200: json('One entry for each audited topic', auditOverview) },
});

const partitionsRoute = createRoute({
  method: 'get',
  path: '/audit/partitions',
  tags,
  summary: 'The ranges of each partition, tier by tier',
  request: { query: filter.extend({ partition: z.coerce.number().int().min(0).optional() }) },
  responses: { 200: json('The partitions that match', partitionList) },
});

const findingsRoute = createRoute({
  method: 'get',
  path: '/audit/findings',
  tags,
  summary: 'Findings, newest first',
  request: { query: filter.extend({ state: finding.shape.state.optional() }) },
  responses: { 200: json('The findings that match', findingList) },
});

const acknowledgeRoute = createRoute({
  method: 'post',
  path: '/audit/findings/{id}/acknowledge',
  tags,
  summary: 'Acknowledge a finding, so that its alert resolves',
  request: {
    params: z.object({ id: z.string() }),
    body: { ...json('Why', z.object({ note })), required: false },
  },
  responses: {
    200: json('The finding as it now stands', finding),
    404: json('No finding has this id', errorBody),
    ...notStored,
  },
});

const acknowledgeUnverifiableRoute = createRoute({
  method: 'post',
  path: '/audit/unverifiable/acknowledge',
  tags,
  summary: "Acknowledge a group's unverifiable ranges on a topic, so that their alert resolves",
  request: {
    body: jsonBody(
      z.strictObject({
        topic: z.string(),
        group: z.string(),
        note,
        partitions: z
          .array(z.object({ partition: z.int().min(0), ranges: z.array(span) }))
          .optional()
          .describe('Only what lies within these ranges. By default, all that is shown now.'),
      }),
    ),
  },
  responses: {
    200: json('The ranges that this request has acknowledged', acknowledgedRanges),
    404: json('The group is not audited on this topic', errorBody),
    ...refused,
    ...notStored,
  },
});

/** Whoever mounts these routes must guard the changes, and name their caller. */
export function addAuditRoutes(
  routes: Api,
  view: AuditView,
  unaudited: () => readonly UnauditedGroup[],
): void {
  routes.openapi(overviewRoute, (context) => {
    const topics = summariseTopics(view.partitions(), view.findings());
    return context.json({ ...view.freshness(), topics, notAudited: [...unaudited()] }, 200);
  });

  routes.openapi(partitionsRoute, (context) => {
    const { topic, partition, group } = context.req.valid('query');
    const partitions = view
      .partitions()
      .filter((each) => matches(topic, each.topic) && matches(partition, each.partition))
      .map((each) => {
        const groups = each.groups.filter((one) => matches(group, one.group));
        return { ...each, groups: groups.map(withRemedies) };
      })
      .filter((each) => group === undefined || each.groups.length > 0);
    const notAudited = unaudited().filter(
      (each) => matches(topic, each.topic) && matches(group, each.group),
    );
    return context.json({ ...view.freshness(), partitions, notAudited }, 200);
  });

  routes.openapi(findingsRoute, (context) => {
    const { topic, group, state } = context.req.valid('query');
    const findings = view
      .findings()
      .filter((each) => matches(topic, each.topic) && matches(state, each.state))
      .filter((each) => each.group === null || matches(group, each.group));
    return context.json({ ...view.freshness(), findings }, 200);
  });

  routes.openapi(acknowledgeRoute, async (context) => {
    const { id } = context.req.valid('param');
    const { note = '' } = context.req.valid('json');
    try {
      const result = await view.acknowledge(id, context.get('caller'), note);
      if (result) return context.json(result, 200);
      return context.json({ error: `no finding has the id ${JSON.stringify(id)}` }, 404);
    } catch (error) {
      return context.json({ error: messageOf(error) }, 503);
    }
  });

  routes.openapi(acknowledgeUnverifiableRoute, async (context) => {
    const { topic, group, note = '', partitions: within } = context.req.valid('json');
    context.set('change', `Acknowledge the unverifiable offsets of ${group} on ${topic}`);
    if (!view.freshness().loaded) {
      throw new HttpError(503, 'the auditor has not read its state from Kafka yet');
    }
    const partitions = view.partitions().filter((each) => each.topic === topic);
    if (!partitions.some(({ groups }) => groups.some((each) => each.group === group))) {
      const names = `${JSON.stringify(group)} is not audited on the topic ${JSON.stringify(topic)}`;
      throw new HttpError(404, `the group ${names}`);
    }
    const acknowledged = within
      ? unacknowledgedIn(
          partitions,
          within.map((each) => ({ ...each, topic, group })),
        )
      : unacknowledgedOf(partitions, group);
    try {
      if (acknowledged.length > 0) {
        await view.acknowledgeUnverifiable(acknowledged, context.get('caller'), note);
      }
      return context.json({ acknowledged }, 200);
    } catch (error) {
      return context.json({ error: messageOf(error) }, 503);
    }
  });
}

function withRemedies(group: GroupView): GroupView {
  return { ...group, ranges: group.ranges.map(withRemedy) };
}

function matches<Value>(filter: Value | undefined, value: Value): boolean {
  return filter === undefined || filter === value;
}
