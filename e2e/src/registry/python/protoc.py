"""Compiles .proto text with Google's protoc."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.type import date_pb2

MAIN_FILE = "schema.proto"
# protoc knows google/protobuf itself. The sources of google/type are beside their Python modules.
COMMON_TYPES = Path(date_pb2.__file__).parents[2]


def write_files(directory: Path, name: str, source: dict) -> None:
    path = directory / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(source["schema"], encoding="utf-8")
    for imported, referred in source.get("references", {}).items():
        write_files(directory, imported, referred)


def compiled(source: dict) -> descriptor_pb2.FileDescriptorSet:
    with TemporaryDirectory() as directory:
        write_files(Path(directory), MAIN_FILE, source)
        flags = ["-I.", f"-I{COMMON_TYPES}", "--include_imports", "--descriptor_set_out=set"]
        command = [sys.executable, "-m", "grpc_tools.protoc", *flags, MAIN_FILE]
        protoc = subprocess.run(command, cwd=directory, capture_output=True, text=True)
        if protoc.returncode:
            raise ValueError(protoc.stderr)
        return descriptor_pb2.FileDescriptorSet.FromString(Path(directory, "set").read_bytes())


def message_class(source: dict) -> type:
    # A pool for each schema, so that two versions of one message can live in this process.
    pool = descriptor_pool.DescriptorPool()
    files = compiled(source).file
    for file in files:
        pool.Add(file)
    main = files[-1]
    first = f"{main.package}.{main.message_type[0].name}".lstrip(".")
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(source.get("message", first)))
