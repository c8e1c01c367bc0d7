"""Drives a Python client, by the protocol in ../protocol.ts."""

import importlib
import json
import os
import sys
import threading
from typing import Any

MODULES = {"librdkafka": "librdkafka_handles", "kafka-python": "kafka_python_handles"}

client = importlib.import_module(MODULES[sys.argv[1]])
handles: dict[str, Any] = {}
output = threading.Lock()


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


def answer(request: dict) -> None:
    try:
        reply = {"result": perform(request)}
    except Exception as error:
        reply = {"error": f"{type(error).__name__}: {error}"}
    with output:
        print(json.dumps({"id": request["id"], **reply}), flush=True)


for line in sys.stdin.buffer:
    threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()
os._exit(0)
