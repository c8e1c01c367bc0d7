import { createRoute, OpenAPIHono, z } from '@hono/zod-openapi';
import { messageOf } from '@kafka-gatekeeper/wire';
import {
  auditOverview,
  finding,
  findingList,
  partitionList,
  type AuditView,
} from '../view/schemas.ts';
import { summariseTopics } from '../view/summarise.ts';

const tags = ['Audit'];
const problem = z.object({ error: z.string() });
const filter = z.object({ topic: z.string().optional(), group: z.string().optional() });

const json = <Schema>(description: string, schema: Schema) => ({
  description,
  content: { 'application/json': { schema } },
});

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
    body: { ...json('Why', z.object({ note: z.string().max(1000).optional() })), required: false },
  },
  responses: {
    200: json('The finding as it now stands', finding),
    404: json('No finding has this id', problem),
    503: json('Kafka did not take the acknowledgement in time', problem),
  },
});

/** Whoever mounts these routes must guard the changes, and name their caller. */
export function addAuditRoutes<Env extends { Variables: { caller: string } }>(
  api: OpenAPIHono<Env>,
  view: AuditView,
): void {
  const routes = api as unknown as OpenAPIHono<{ Variables: { caller: string } }>;

  routes.openapi(overviewRoute, (context) => {
    const topics = summariseTopics(view.partitions(), view.findings());
    return context.json({ ...view.freshness(), topics }, 200);
  });

  routes.openapi(partitionsRoute, (context) => {
    const { topic, partition, group } = context.req.valid('query');
    const partitions = view
      .partitions()
      .filter((each) => wanted(topic, each.topic) && wanted(partition, each.partition))
      .map((each) => ({ ...each, groups: each.groups.filter((one) => wanted(group, one.group)) }))
      .filter((each) => group === undefined || each.groups.length > 0);
    return context.json({ ...view.freshness(), partitions }, 200);
  });

  routes.openapi(findingsRoute, (context) => {
    const { topic, group, state } = context.req.valid('query');
    const findings = view
      .findings()
      .filter((each) => wanted(topic, each.topic) && wanted(state, each.state))
      .filter((each) => each.group === null || wanted(group, each.group));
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
}

function wanted<Value>(filter: Value | undefined, value: Value): boolean {
  return filter === undefined || filter === value;
}
