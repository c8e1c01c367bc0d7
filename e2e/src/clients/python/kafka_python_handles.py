"""kafka-python, on plaintext connections."""

from consumed import consumed
from kafka import KafkaConsumer, KafkaProducer, OffsetAndMetadata, TopicPartition
from kafka.errors import KafkaError


def encode(text: str | None) -> bytes | None:
    return None if text is None else text.encode()


class ProducerHandle:
    def __init__(self, request: dict) -> None:
        transactional = request["mode"] == "transactional"
        self.producer = KafkaProducer(
            bootstrap_servers=request["bootstrap"].split(","),
            enable_idempotence=request["mode"] != "plain",
            transactional_id=request["transactionalId"] if transactional else None,
            compression_type=None if request["codec"] == "none" else request["codec"],
            batch_size=request["batchBytes"],
            linger_ms=request["lingerMs"],
        )
        if transactional:
            self.producer.init_transactions()

    def send(self, request: dict) -> list[dict]:
        futures = [
            self.producer.send(
                record["topic"],
                partition=record["partition"],
                key=encode(record["key"]),
                value=encode(record["value"]),
                headers=[(name, text.encode()) for name, text in record["headers"]],
            )
            for record in request["records"]
        ]
        deliveries = []
        for future in futures:
            try:
                deliveries.append({"offset": future.get().offset})
            except KafkaError as error:
                deliveries.append({"error": str(error)})
        return deliveries

    def begin(self, _: dict) -> None:
        self.producer.begin_transaction()

    def commit(self, _: dict) -> None:
        self.producer.commit_transaction()

    def abort(self, _: dict) -> None:
        self.producer.abort_transaction()

    def close(self, _: dict) -> None:
        self.producer.close()


class ConsumerHandle:
    def __init__(self, request: dict) -> None:
        self.consumer = KafkaConsumer(
            *request["topics"],
            bootstrap_servers=request["bootstrap"].split(","),
            group_id=request["group"],
            isolation_level="read_committed" if request["readCommitted"] else "read_uncommitted",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            max_partition_fetch_bytes=request["fetchBytes"],
            fetch_max_wait_ms=200,
        )

    def poll(self, request: dict) -> list[dict]:
        return [
            consumed(r.topic, r.partition, r.offset, r.key, r.value, r.headers)
            for records in self.consumer.poll(1000, request["max"]).values()
            for r in records
        ]

    def store(self, request: dict) -> None:
        self.consumer.commit(
            {
                TopicPartition(at["topic"], at["partition"]): OffsetAndMetadata(at["offset"], "", -1)
                for at in request["offsets"]
            }
        )

    def close(self, _: dict) -> None:
        self.consumer.close()
