"""This module is the child process.

QuickJS has no file, network or module access, and is given none.

It imports nothing of ours, so it starts quickly. Lines of JSON go each way over its pipes.
"""

import json
import os
import queue
import sys
import threading
from typing import Any

import quickjs

_STACK_BYTES = 1 << 20
_MOST_REMARKS, _MOST_CALLS = 1000, 1000  # So that a loop cannot flood the parent.


def _send(line: str) -> None:
    data = memoryview(line.encode(errors="replace") + b"\n")
    while data:
        data = data[os.write(1, data) :]


def _fail(text: str) -> None:
    _send(json.dumps({"kind": "error", "text": text}))


def _run(lines: "queue.Queue[str]") -> None:
    start = json.loads(lines.get())
    remarks = calls = open_calls = 0

    def send(line: str) -> None:
        nonlocal remarks, calls, open_calls
        if line.startswith(('{"kind":"log"', '{"kind":"phase"')):
            if (remarks := remarks + 1) > _MOST_REMARKS:
                return
        elif (calls := calls + 1) > _MOST_CALLS:
            _fail("it made calls without end")  # English
            os._exit(1)
        else:
            open_calls += 1
        _send(line)

    context: Any = quickjs.Context()
    context.set_max_stack_size(_STACK_BYTES)
    context.add_callable("send", send)
    set_up = context.eval(start["prelude"])
    receive = set_up(context.get("send"), start["constraints"])
    context.eval("delete globalThis.send")
    context.set_memory_limit(start["memory_bytes"])
    try:
        while True:
            receive(lines.get())
            while context.execute_pending_job():
                pass
            if not open_calls:
                _fail("it waits for something that can never happen")  # English
            _send('{"kind": "idle"}')
            open_calls -= 1
    except (quickjs.JSException, MemoryError) as error:
        _fail(str(error))


def main() -> int:
    lines: queue.Queue[str] = queue.Queue()
    threading.stack_size(16 * _STACK_BYTES)  # A main thread's is too small on Windows.
    threading.Thread(target=_run, args=(lines,), daemon=True).start()
    with open(0, encoding="utf-8") as parent:
        for line in parent:
            lines.put(line)
    os._exit(0)  # The parent has gone, and an endless script must go with it.


if __name__ == "__main__":
    sys.exit(main())
