"""Audit reports from Python, written from docs/reference/audit-format.md alone.

    pip install -r requirements.txt
    python reporter.py BOOTSTRAP TOPIC GROUP [TOPIC_PREFIX]

It consumes TOPIC until it has been idle for a while, and reports each record that it has processed.
"""

import json
import socket
import sys
import time
import uuid

from confluent_kafka import Consumer, Producer
from xxhash import xxh64_intdigest

ALL_64_BITS = 2**64 - 1
MODULUS = 2**52


def field(content, seed):
    if content is None:
        return xxh64_intdigest(b"", seed ^ ALL_64_BITS)
    return xxh64_intdigest(content, seed)


def record_hash(offset, key, value, headers):
    digest = field(value, field(key, 0))
    for name, content in headers:
        if name != "kafka-gatekeeper-violations":
            digest += field(content, field(name.encode(), 1))
    return xxh64_intdigest(offset.to_bytes(8, "little"), digest & ALL_64_BITS) % MODULUS


class Reporter:
    """Gathers runs of consecutive offsets, and sends one report for each."""

    def __init__(self, bootstrap, client, group, prefix="kafka-gatekeeper", facility=""):
        self.producer = Producer(
            {
                "bootstrap.servers": bootstrap,
                "partitioner": "murmur2_random",  # the Java client's, which the format asks for
                "enable.idempotence": True,  # keeps the reports in order
            }
        )
        self.topic = f"{prefix}.reports"
        self.fixed = {
            "version": 1,
            "kind": "interval",
            "tier": "consumer",
            "client": client,
            "group": group,
            "host": socket.gethostname(),
            "facility": facility,
            "incarnation": str(uuid.uuid4()),
        }
        self.sequence = 0
        self.runs = {}
        self.next_offsets = {}

    def processed(self, message):
        place, offset = (message.topic(), message.partition()), message.offset()
        expected = self.next_offsets.get(place, offset)
        if offset != expected:
            self.send(place)
        if place not in self.runs:
            now = int(time.time() * 1000)
            self.runs[place] = {"time": now, "offset_begin": offset, "count": 0, "summary": 0}
            if expected < offset:
                self.runs[place]["skipped_from"] = expected
        run = self.runs[place]
        hashed = record_hash(offset, message.key(), message.value(), message.headers() or [])
        run["summary"] = (run["summary"] + hashed) % MODULUS
        run["count"] += 1
        run["offset_end"] = self.next_offsets[place] = offset + 1

    def reassigned(self):
        """Another member may have read on, so the next record is no jump."""
        self.flush()
        self.next_offsets.clear()

    def send(self, place):
        run = self.runs.pop(place, None)
        if run is None:
            return
        topic, partition = place
        about = {"topic": topic, "partition": partition}
        numbered = {"guid": str(uuid.uuid4()), "sequence": self.sequence}
        self.sequence += 1
        report = {**self.fixed, **numbered, **about, **run}
        self.producer.produce(self.topic, key=f"{topic}/{partition}", value=json.dumps(report))

    def flush(self):
        for place in list(self.runs):
            self.send(place)
        self.producer.flush(10)


def main(bootstrap, topic, group, prefix="kafka-gatekeeper"):
    reporter = Reporter(bootstrap, "python-example", group, prefix)
    consumer = Consumer(
        {"bootstrap.servers": bootstrap, "group.id": group, "auto.offset.reset": "earliest"}
    )
    consumer.subscribe([topic], on_assign=lambda *_: reporter.reassigned())
    patience = 60
    while messages := consumer.consume(1, patience) + consumer.consume(999, 0):
        for message in messages:
            if message.error():
                print(message.error(), file=sys.stderr)
                continue
            print(message.partition(), message.offset())  # the application's work goes here
            reporter.processed(message)
        reporter.flush()
        patience = 3
    consumer.close()


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    main(*sys.argv[1:])
