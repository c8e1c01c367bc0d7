"""Reads records with Google's protoc and library. Takes schemas and records as JSON on stdin."""

import base64
import json
import math
import struct
import sys
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from confluent_kafka.schema_registry.common.protobuf import _create_index_array
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet
from grpc_tools import protoc


class Disputed(Exception):
    """Python drops a map's entry that holds an unknown field. Java keeps the entry, as we do."""


def is_map(field):
    return field.message_type and field.message_type.GetOptions().map_entry


def find_disputes(message):
    for dropped in UnknownFieldSet(message):
        field = message.DESCRIPTOR.fields_by_number.get(dropped.field_number)
        if not (field and is_map(field) and isinstance(dropped.data, bytes)):
            continue
        entry = message_factory.GetMessageClass(field.message_type).FromString(dropped.data)
        unknown = {(each.field_number, each.wire_type) for each in UnknownFieldSet(entry)}
        # All of them drop an entry whose one value is outside a closed enum.
        has_enum = field.message_type.fields_by_name["value"].enum_type
        if not has_enum or unknown != {(2, 0)} or entry.HasField("value"):
            raise Disputed


def compile_files(sources):
    with TemporaryDirectory() as directory:
        for name, text in sources.items():
            Path(directory, name).write_text(text, encoding="utf-8")
        output = Path(directory, "set")
        includes = [f"-I{directory}", f"-I{files('grpc_tools') / '_proto'}"]
        flags = ["--include_imports", f"--descriptor_set_out={output}"]
        if protoc.main(["protoc", *includes, *flags, "main.proto"]):
            raise ValueError(sources)
        return descriptor_pb2.FileDescriptorSet.FromString(output.read_bytes()).file


def text_of(value):
    # Where a schema does not demand UTF-8, Python gives the bytes of a string that is not.
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def plain_value(field, value):
    if field.message_type:
        return plain_message(value)
    if field.enum_type:
        if field.enum_type.full_name == "google.protobuf.NullValue":
            return None
        names = [each.name for each in field.enum_type.values if each.number == value]
        return names[0] if names else f"int {value}"
    if field.type == FieldDescriptor.TYPE_BYTES:
        return base64.b64encode(value).decode()
    if isinstance(value, float):
        return "double NaN" if math.isnan(value) else f"double {struct.pack('<d', value).hex()}"
    return f"int {value}" if type(value) is int else text_of(value)


def key_text(key):
    return text_of(key) if isinstance(key, (str, bytes)) else json.dumps(key)


def plain_field(message, field):
    value = getattr(message, field.name)
    if is_map(field):
        value_field = field.message_type.fields_by_name["value"]
        return {f".{key_text(key)}": plain_value(value_field, value[key]) for key in value}
    if field.is_repeated:
        return [plain_value(field, item) for item in value]
    if field.has_presence and not message.HasField(field.name):
        return None
    return plain_value(field, value)


def plain_message(message):
    find_disputes(message)
    fields = {f".{field.name}": plain_field(message, field) for field in message.DESCRIPTOR.fields}
    match message.DESCRIPTOR.full_name.removeprefix("google.protobuf."):
        case "Timestamp" if 0 <= message.nanos < 10**9:
            return f"time {message.seconds * 10**9 + message.nanos}"
        case "Duration":
            try:
                return message.ToJsonString()
            except ValueError:
                return fields
        case "Value":
            return fields.get(f".{message.WhichOneof('kind')}")
        case "Struct" | "ListValue" | "UInt64Value" | "StringValue":
            return next(iter(fields.values()))
    return fields


def read(message_class, record):
    try:
        message = message_class.FromString(base64.b64decode(record))
        plain = plain_message(message)
    except DecodeError:
        return "malformed"
    except Disputed:
        return "disputed"
    except UnicodeDecodeError:
        # Python takes a map's key that is not UTF-8 where Java does, but cannot look it up.
        return "disputed"
    # Java's and C++'s parsers make this check themselves.
    return plain if message.IsInitialized() else "malformed"


def answer(case):
    pool = descriptor_pool.DescriptorPool()
    compiled = compile_files(case["files"])
    for file in compiled:
        pool.Add(file)
    root = message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Root"))
    return {
        "descriptors": {
            file.name: base64.b64encode(file.SerializeToString()).decode() for file in compiled
        },
        "innerIndexes": _create_index_array(pool.FindMessageTypeByName("shop.Root.Inner")),
        "values": [read(root, record) for record in case["records"]],
    }


json.dump([answer(case) for case in json.load(sys.stdin)], sys.stdout)
