"""Drives a Python client, by the protocol in ../protocol.ts."""

import importlib
import sys
from typing import Any

from calls import serve

MODULES = {"librdkafka": "librdkafka_handles", "kafka-python": "kafka_python_handles"}

client = importlib.import_module(MODULES[sys.argv[1]])
handles: dict[str, Any] = {}


def perform(request: dict) -> Any:
    op, name = request["op"], request["handle"]
    if op == "producer":
        handles[name] = client.ProducerHandle(request)
    elif op == "consumer":
        handles[name] = client.ConsumerHandle(request)
    elif op == "reset":
        client.reset(request)
    else:
        handle = handles.pop(name) if op == "close" else handles[name]
        return getattr(handle, op)(request)
    return None


serve(perform)
