"""Converts between JSON and the Python values that Avro's serializer takes and gives."""

import json
from base64 import b64decode, b64encode
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from uuid import UUID

from fastavro import parse_schema


def instant(text: str) -> datetime:
    # Python 3.10 does not read the Z.
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


FROM_TEXT = {
    "date": date.fromisoformat,
    "time-millis": time.fromisoformat,
    "time-micros": time.fromisoformat,
    "timestamp-millis": instant,
    "timestamp-micros": instant,
    "local-timestamp-millis": instant,
    "local-timestamp-micros": instant,
}

JSON_TYPES = {
    "null": (),
    "boolean": bool,
    "int": int,
    "long": int,
    "float": (int, Decimal),
    "double": (int, Decimal),
    "record": dict,
    "map": dict,
    "array": list,
}


def json_types(schema: dict) -> Any:
    logical = schema.get("logicalType")
    if logical == "decimal":
        return (int, Decimal, str)
    return (int, str) if logical in FROM_TEXT else JSON_TYPES.get(schema["type"], str)


class AvroValues:
    def __init__(self, source: dict) -> None:
        self.named: dict[str, Any] = {}
        self.schema = self.parse(source)

    def parse(self, source: dict) -> Any:
        for referred in source.get("references", {}).values():
            self.parse(referred)
        given = source["schema"]
        return parse_schema(json.loads(given) if isinstance(given, str) else given, self.named)

    def from_json(self, value: Any) -> Any:
        return self.convert(value, self.schema)

    def convert(self, value: Any, schema: Any) -> Any:
        if value is None:
            return None
        if isinstance(schema, list):
            return self.convert_union(value, schema)

        schema = self.resolve(schema)
        kind, logical = schema["type"], schema.get("logicalType")
        if logical == "decimal":
            return Decimal(value)
        if logical in FROM_TEXT and isinstance(value, str):
            return FROM_TEXT[logical](value)
        if kind == "record":
            types = {field["name"]: field["type"] for field in schema["fields"]}
            return {name: self.convert(item, types[name]) for name, item in value.items()}
        if kind == "map":
            return {name: self.convert(item, schema["values"]) for name, item in value.items()}
        if kind == "array":
            return [self.convert(item, schema["items"]) for item in value]
        if kind in ("bytes", "fixed"):
            return b64decode(value, validate=True)
        if kind in ("float", "double") and isinstance(value, Decimal):
            return float(value)
        return value

    def convert_union(self, value: Any, branches: list) -> Any:
        """Converts the value for the first branch that takes its kind of JSON."""
        for branch in branches:
            if isinstance(value, json_types(self.resolve(branch))):
                return self.convert(value, branch)
        raise ValueError(f"{value!r} fits no branch of {branches}")

    def resolve(self, schema: Any) -> dict:
        return self.named.get(schema, {"type": schema}) if isinstance(schema, str) else schema


def to_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: to_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, (date, time)):
        return value.isoformat().replace("+00:00", "Z")
    if isinstance(value, bytes):
        return b64encode(value).decode()
    if isinstance(value, Decimal):
        return format(value, "f")
    return str(value) if isinstance(value, UUID) else value
