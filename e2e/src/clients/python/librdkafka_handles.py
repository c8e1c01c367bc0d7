"""librdkafka, through confluent-kafka."""

import time
from functools import partial

from confluent_kafka import (
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    Message,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AdminClient
from consumed import consumed

TIMEOUT = 60
TLS_FILES = {
    "caFile": "ssl.ca.location",
    "certFile": "ssl.certificate.location",
    "keyFile": "ssl.key.location",
}


def configure(request: dict, specific: dict) -> dict:
    tls, sasl = request.get("tls"), request.get("sasl")
    config = {
        "bootstrap.servers": request["bootstrap"],
        "security.protocol": ("sasl_" if sasl else "") + ("ssl" if tls else "plaintext"),
        "broker.address.family": "v4",
        **{TLS_FILES[name]: path for name, path in (tls or {}).items()},
    }
    if sasl:
        config["sasl.mechanism"] = sasl["mechanism"]
        if sasl["mechanism"] == "OAUTHBEARER":
            config["oauth_cb"] = lambda _: (sasl["password"], time.time() + 3600, sasl["username"])
        else:
            config |= {"sasl.username": sasl["username"], "sasl.password": sasl["password"]}
    return config | specific | request.get("properties", {})


def describe(error: KafkaError) -> str:
    return f"{error.name()}{' (fatal)' if error.fatal() else ''}: {error.str()}"


class ProducerHandle:
    def __init__(self, request: dict) -> None:
        self.transactional = transactional = request["mode"] == "transactional"
        config = {
            "enable.idempotence": request["mode"] != "plain",
            "max.in.flight": 5,
            "compression.codec": request["codec"],
            "batch.size": request["batchBytes"],
            "linger.ms": request["lingerMs"],
            **({"transactional.id": request["transactionalId"]} if transactional else {}),
        }
        self.producer = Producer(configure(request, config))
        if transactional:
            self.producer.init_transactions(TIMEOUT)

    def send(self, request: dict) -> list[dict]:
        deliveries: dict[int, dict] = {}

        def settle(index: int, error: KafkaError | None, message: Message | None) -> None:
            deliveries[index] = {"error": describe(error)} if error else {"offset": message.offset()}

        for index, record in enumerate(request["records"]):
            headers = [tuple(header) for header in record["headers"]]
            try:
                self.producer.produce(
                    **record | {"headers": headers}, on_delivery=partial(settle, index)
                )
            except KafkaException as error:
                settle(index, error.args[0], None)
        while len(deliveries) < len(request["records"]):
            self.producer.poll(0.1)
            # In a failed transaction, what is queued gets no result before the abort.
            if self.transactional and any("error" in each for each in deliveries.values()):
                self.producer.purge(in_flight=False, blocking=False)
        return [deliveries[index] for index in sorted(deliveries)]

    def begin(self, _: dict) -> None:
        self.producer.begin_transaction()

    def commit(self, _: dict) -> None:
        self.producer.commit_transaction(TIMEOUT)

    def abort(self, _: dict) -> None:
        self.producer.abort_transaction(TIMEOUT)

    def close(self, _: dict) -> None:
        del self.producer


def position(at: dict) -> TopicPartition:
    return TopicPartition(at["topic"], at["partition"], at["offset"])


def reset(request: dict) -> None:
    admin = AdminClient(configure(request, {}))
    offsets = [position(at) for at in request["offsets"]]
    change = ConsumerGroupTopicPartitions(request["group"], offsets)
    answer = admin.alter_consumer_group_offsets([change])[request["group"]].result(TIMEOUT)
    for partition in answer.topic_partitions:
        if partition.error:
            raise KafkaException(partition.error)


class ConsumerHandle:
    def __init__(self, request: dict) -> None:
        self.defaults = request.get("defaults", False)
        self.starts = {(at["topic"], at["partition"]): at for at in request.get("startAt", [])}
        config = {"group.id": request["group"], "group.protocol": request["protocol"]}
        if not request.get("fromLatest"):
            config["auto.offset.reset"] = "earliest"
        tuned = {
            "isolation.level": "read_committed" if request["readCommitted"] else "read_uncommitted",
            "enable.auto.commit": False,
            "check.crcs": True,
            "max.partition.fetch.bytes": request["fetchBytes"],
            "fetch.wait.max.ms": 200,
        }
        self.consumer = Consumer(configure(request, config if self.defaults else config | tuned))
        self.incremental = request["protocol"] == "consumer"
        topics = request["topics"]
        if "assigned" in request:
            partitions = [TopicPartition(t, p) for t in topics for p in request["assigned"]]
            self.take(self.consumer, partitions)
        elif self.starts:
            self.consumer.subscribe(topics, on_assign=self.take)
        else:
            self.consumer.subscribe(topics)

    def take(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        for each in partitions:
            if start := self.starts.pop((each.topic, each.partition), None):
                each.offset = start["offset"]
        if self.incremental:
            consumer.incremental_assign(partitions)
        else:
            consumer.assign(partitions)

    def poll(self, request: dict) -> list[dict]:
        records = []
        for m in self.consumer.consume(request["max"], 0.2):
            if m.error():
                # The library recovers by itself, and will commit the other records of this poll.
                if self.defaults and not m.error().fatal():
                    continue
                raise KafkaException(m.error())
            records.append(
                consumed(m.topic(), m.partition(), m.offset(), m.key(), m.value(), m.headers())
            )
        return records

    def seek(self, request: dict) -> None:
        self.consumer.seek(position(request))

    def store(self, request: dict) -> None:
        self.consumer.commit(offsets=[position(at) for at in request["offsets"]], asynchronous=False)

    def close(self, _: dict) -> None:
        self.consumer.close()
