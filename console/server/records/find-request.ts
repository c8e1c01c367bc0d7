import type { SearchRequest } from '@kafka-gatekeeper/jobs/find';
import type { TopicRead } from './task.ts';

/** The part of a search or a trace that the caller cannot choose. */
export function findRequest(read: TopicRead): Omit<SearchRequest, 'order'> {
  const { topic, topicPrefix, rules, registry } = read;
  return {
    upstream: read.connection,
    topic,
    topicPrefix,
    rules,
    registry,
    prepare: (views) => read.filter.prepare(topic, views),
    maySee: (view) => read.filter.mayRead(topic, view),
    signal: read.timeUp,
    onProgress: ({ done, total }) => read.report({ done, total }),
  };
}
