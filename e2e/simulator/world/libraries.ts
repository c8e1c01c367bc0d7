/** How the client libraries differ, where the wire shows it. */
export interface Library {
  readonly software: string;
  /** The client id that all its clients have in a history with shared ids. */
  readonly sharedId: string;
  /** The library fetches ahead until it holds this many records of a partition. */
  readonly prefetch: number;
  /** The library discards its buffer when a partition is paused, and fetches that again. */
  readonly refetchesAfterPause: boolean;
  /** The library commits a seek's target before fetching there, and -1 or -2 when out of range. */
  readonly commitsSeeks: boolean;
  /** How often it asks for an offset that its group does not have. */
  readonly lookupsOfNoOffset: number;
  /** The library joins its group on another connection than the one that it commits on. */
  readonly joinsApart: boolean;
  /** The library checks its position against a new leader's log (KIP-320). */
  readonly detectsTruncation: boolean;
  readonly speaksKip848: boolean;
}

const PLAIN = {
  refetchesAfterPause: false,
  commitsSeeks: false,
  lookupsOfNoOffset: 1,
  joinsApart: false,
  detectsTruncation: true,
  speaksKip848: false,
};

export const LIBRARIES: readonly Library[] = [
  { ...PLAIN, software: 'apache-kafka-java', sharedId: 'app', prefetch: 8, speaksKip848: true },
  {
    ...PLAIN,
    software: 'librdkafka',
    sharedId: 'rdkafka',
    prefetch: 1000,
    refetchesAfterPause: true,
  },
  { ...PLAIN, software: 'kgo', sharedId: 'kgo', prefetch: 20, joinsApart: true },
  {
    ...PLAIN,
    software: '',
    sharedId: 'kafkajs',
    prefetch: 1,
    commitsSeeks: true,
    lookupsOfNoOffset: 3,
    detectsTruncation: false,
  },
];
