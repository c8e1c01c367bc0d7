"""Answers the calls of ../serializers.ts, each in a thread of its own."""

import sys
from base64 import b64decode, b64encode
from pathlib import Path

from confluent_kafka import Producer
from confluent_kafka.schema_registry import SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.serialization import MessageField, SerializationContext
from formats import PlainText, format_of

sys.path.append(str(Path(__file__).parents[2] / "clients/python"))
from calls import serve


def encoded(data: bytes | None) -> str | None:
    return None if data is None else b64encode(data).decode()


def decoded(text: str | None) -> bytes | None:
    return None if text is None else b64decode(text)


def headers_of(record: dict) -> list:
    return [(name, decoded(value)) for name, value in record["headers"]]


def formats(request: dict) -> tuple:
    registry = SchemaRegistryClient({"url": request["registry"], "timeout": 60})
    config = {}
    if request.get("idInHeader"):
        config["schema.id.serializer"] = header_schema_id_serializer
    key = format_of(request["key"], registry, config) if "key" in request else PlainText()
    return key, format_of(request["value"], registry, config)


def contexts(request: dict, headers: list) -> list[SerializationContext]:
    fields = (MessageField.KEY, MessageField.VALUE)
    return [SerializationContext(request["topic"], field, headers) for field in fields]


def serialize(request: dict) -> list[dict]:
    key_format, value_format = formats(request)
    records = []
    for index, row in enumerate(request["values"]):
        headers: list = []
        key_context, value_context = contexts(request, headers)
        key = key_format.write(request["keys"][index], key_context) if request["keys"] else None
        value = value_format.write(row, value_context)
        headers = [(name, encoded(data)) for name, data in headers]
        records.append({"key": encoded(key), "value": encoded(value), "headers": headers})
    return records


def deserialize(request: dict) -> list[dict]:
    key_format, value_format = formats(request)
    rows = []
    for record in request["records"]:
        key_context, value_context = contexts(request, headers_of(record))
        key = key_format.read(decoded(record["key"]), key_context)
        value = value_format.read(decoded(record["value"]), value_context)
        rows.append({"key": key, "value": value})
    return rows


def produce(request: dict) -> list[dict]:
    config = {
        "bootstrap.servers": request["bootstrap"],
        "broker.address.family": "v4",
        "enable.idempotence": True,
        # The flush sends them, so that records handed over together share a batch.
        "linger.ms": 1000,
    }
    producer = Producer(config | request["properties"])
    # Records that wait for the topic's metadata may leave in several batches once it comes.
    producer.list_topics(request["topic"], timeout=60)
    deliveries: list[dict] = [{} for _ in request["records"]]
    for record, delivery in zip(request["records"], deliveries):

        def settle(error, message, delivery=delivery) -> None:
            if error:
                delivery["error"] = f"{error.name()}: {error.str()}"
            else:
                delivery["offset"] = message.offset()

        producer.produce(
            request["topic"],
            key=decoded(record["key"]),
            value=decoded(record["value"]),
            headers=headers_of(record),
            partition=record["partition"],
            on_delivery=settle,
        )
    producer.flush()
    return deliveries


OPERATIONS = {"serialize": serialize, "deserialize": deserialize, "produce": produce}
serve(lambda request: OPERATIONS[request["op"]](request))
