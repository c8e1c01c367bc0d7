import { pathSegment, withQuery } from '../ui/url.ts';

export function recordsPath(topic: string): string {
  return withQuery('/records', { topic });
}

export function tracePath(topic: string, place: { partition: number; offset: number }): string {
  return `/records/${pathSegment(topic)}/${place.partition}/${place.offset}`;
}

/** For a record that is only a dead letter, such as one that was refused. */
export function letterTracePath(topic: string, letterId: string): string {
  return `/records/${pathSegment(topic)}/${pathSegment(letterId)}`;
}
