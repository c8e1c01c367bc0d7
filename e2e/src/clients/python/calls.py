"""Reads calls from standard input and answers them, by the protocol in ../protocol.ts."""

import json
import os
import sys
import threading
from collections.abc import Callable
from typing import Any


def serve(perform: Callable[[dict], Any]) -> None:
    output = threading.Lock()

    def answer(request: dict) -> None:
        try:
            reply = json.dumps({"id": request["id"], "result": perform(request)}, allow_nan=False)
        except Exception as error:
            reply = json.dumps({"id": request["id"], "error": f"{type(error).__name__}: {error}"})
        with output:
            print(reply, flush=True)

    for line in sys.stdin.buffer:
        threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()
    os._exit(0)
