"""Confluent's serializer and deserializer for each type of schema, between JSON and bytes."""

import json
from decimal import Decimal
from typing import Any

from avro_values import AvroValues, to_json
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import json_format
from protoc import message_class


def schema_of(source: dict, registry: SchemaRegistryClient) -> Schema:
    """Registers the references, which only Protobuf's serializer does by itself."""
    references = []
    for name, referred in source.get("references", {}).items():
        subject, schema = referred.get("subject", name), schema_of(referred, registry)
        registry.register_schema(subject, schema)
        version = registry.lookup_schema(subject, schema).version
        references.append(SchemaReference(name, subject, version))
    given = source["schema"]
    text = given if isinstance(given, str) else json.dumps(given, separators=(",", ":"))
    return Schema(text, source["type"], references)


class PlainText:
    def write(self, text: str, _context: SerializationContext) -> bytes:
        return text.encode()

    def read(self, data: bytes | None, _context: SerializationContext) -> Any:
        return None if data is None else data.decode()


class Avro:
    def __init__(self, source: dict, registry: SchemaRegistryClient, config: dict) -> None:
        self.values = AvroValues(source)
        self.serializer = AvroSerializer(registry, schema_of(source, registry), conf=config)
        self.deserializer = AvroDeserializer(registry)

    def write(self, text: str, context: SerializationContext) -> bytes | None:
        row = json.loads(text, parse_float=Decimal)
        return self.serializer(self.values.from_json(row), context)

    def read(self, data: bytes | None, context: SerializationContext) -> Any:
        return to_json(self.deserializer(data, context))


class Protobuf:
    def __init__(self, source: dict, registry: SchemaRegistryClient, config: dict) -> None:
        self.message = message_class(source)
        self.serializer = ProtobufSerializer(self.message, registry, config)
        self.deserializer = ProtobufDeserializer(self.message)

    def write(self, text: str, context: SerializationContext) -> bytes | None:
        return self.serializer(json_format.Parse(text, self.message()), context)

    def read(self, data: bytes | None, context: SerializationContext) -> Any:
        if data is None:
            return None
        return json_format.MessageToDict(
            self.deserializer(data, context),
            preserving_proto_field_name=True,
            always_print_fields_with_no_presence=True,
        )


class JsonSchema:
    def __init__(self, source: dict, registry: SchemaRegistryClient, config: dict) -> None:
        self.serializer = JSONSerializer(schema_of(source, registry), registry, conf=config)
        self.deserializer = JSONDeserializer(None, schema_registry_client=registry)

    def write(self, text: str, context: SerializationContext) -> bytes | None:
        return self.serializer(json.loads(text), context)

    def read(self, data: bytes | None, context: SerializationContext) -> Any:
        return self.deserializer(data, context)


def format_of(source: dict, registry: SchemaRegistryClient, config: dict) -> Any:
    formats = {"AVRO": Avro, "PROTOBUF": Protobuf, "JSON": JsonSchema}
    return formats[source["type"]](source, registry, config)
