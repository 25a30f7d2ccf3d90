"""This small language server calls each line with `bad` in it an error. Run it to serve."""

import json
import os
import sys
import time
from pathlib import Path


def install(folder, how="pushing"):
    """Put it into `folder` as gopls, and return a PATH on which it comes first."""
    folder.mkdir(exist_ok=True)
    line = f'"{sys.executable}" "{__file__}" {how} "{folder / "started"}"'
    if sys.platform == "win32":
        (folder / "gopls.cmd").write_text(f"@{line}\n")
    else:
        (folder / "gopls").write_text(f"#!/bin/sh\nexec {line}\n")
        (folder / "gopls").chmod(0o755)
    return f"{folder}{os.pathsep}{os.environ['PATH']}"


def _say(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    sys.stdout.buffer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    sys.stdout.buffer.flush()


def _found(text):
    return [
        {
            "range": {"start": {"line": number, "character": 0}},
            "severity": 1 if "bad" in line else 2,
            "message": f"no {line.split()[-1]}",
        }
        for number, line in enumerate(text.splitlines())
        if "bad" in line or "odd" in line
    ]


def _publish(uri, text, **version):
    params = {"uri": uri, "diagnostics": _found(text), **version}
    _say(method="textDocument/publishDiagnostics", params=params)


def _serve(how, log):
    with log.open("a") as started:
        print(json.dumps({"pid": os.getpid(), "variables": list(os.environ)}), file=started)
    text = ""
    while header := sys.stdin.buffer.readline():
        sys.stdin.buffer.readline()
        message = json.loads(sys.stdin.buffer.read(int(header.split(b":")[1])))
        method, params = message["method"], message["params"]
        if method == "initialize":
            capabilities = {"diagnosticProvider": {"identifier": "a"}} if how == "pulled" else {}
            _say(id=message["id"], result={"capabilities": capabilities})
            time.sleep(600 * (how == "deaf"))
        elif method == "workspace/didChangeWatchedFiles":
            log.with_name("changes").write_text(json.dumps(params["changes"]))
        elif method == "textDocument/diagnostic":
            _say(id=message["id"], result={"kind": "full", "items": _found(text)})
        elif method in ("textDocument/didOpen", "textDocument/didChange"):
            if how == "dying":
                return
            document = params["textDocument"]
            text = params.get("contentChanges", [document])[0]["text"]
            _publish(document["uri"], "bad stale", version=document["version"] - 1)
            _publish(document["uri"], "bad undated")
            if how == "pushing":
                _publish(document["uri"], text, version=document["version"])


if __name__ == "__main__":
    _serve(sys.argv[1], Path(sys.argv[2]))
