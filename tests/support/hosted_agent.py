"""A small agent on the protocol's SDK, run as `hosted_agent.py FOLDER`. It plays a test's script.

The folder has its scripts, its sessions and a log of what it was asked.
"""

import asyncio
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path
from uuid import uuid4


class ScriptedAgent:
    """This is the test's side of it."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "sessions").mkdir(parents=True)
        self.command = shlex.join(Path(it).as_posix() for it in (sys.executable, __file__, folder))
        self._scripts = 0

    def script(self, *steps):
        """Queue one turn. A text is said, and a dictionary is one of the steps below."""
        self._scripts += 1
        (self.folder / f"script-{self._scripts:03}").write_text(json.dumps(steps))

    def behave(self, **ways):
        (self.folder / "ways").write_text(json.dumps(ways))

    def asked(self, method):
        lines = path.read_text().splitlines() if (path := self.folder / "log").exists() else []
        return [it["params"] for it in map(json.loads, lines) if it["method"] == method]

    @property
    def prompts(self):
        turns = self.asked("session/prompt")
        return ["\n".join(block.get("text", "") for block in it["prompt"]) for it in turns]

    def forget_sessions(self):
        for path in (self.folder / "sessions").iterdir():
            path.unlink()

    def release(self):
        (self.folder / "go").touch()


def update(kind, /, **fields):
    return {"update": {"sessionUpdate": kind, **fields}}


def call(call_id, title="ls", kind="execute", **fields):
    return update("tool_call", toolCallId=call_id, title=title, kind=kind, **fields)


def progress(call_id, **fields):
    return update("tool_call_update", toolCallId=call_id, **fields)


def finish(call_id, text="ok", status="completed"):
    content = [{"type": "content", "content": {"type": "text", "text": text}}]
    return progress(call_id, status=status, content=content)


def ask(call_id, *meanwhile, **fields):
    return {"ask": {"toolCallId": call_id, **fields}, "meanwhile": meanwhile}


def later(*steps):
    """These steps come after the turn, on `release`."""
    return {"later": steps}


def shell(command):
    return {"shell": command}


def answer(**fields):
    return {"answer": fields}


HOLD = {"hold": "until released or cancelled"}
HANG = {"hang": "whatever it is told"}
CRASH = {"crash": "the disk is on fire"}
REFUSE = {"refuse": "content may not be empty"}
USAGE = {"inputTokens": 100, "outputTokens": 7, "totalTokens": 107}
_CHOICES = {"allow_once": "Allow", "allow_always": "Always allow ls", "reject_once": "Reject"}


class _Agent:
    def __init__(self, folder):
        self.folder, self.cancelled = folder, False
        self.ways = json.loads(path.read_text()) if (path := folder / "ways").exists() else {}
        self.chosen = {"mode": "default", "model": "small"}

    def log(self, method, params):
        with (self.folder / "log").open("a") as file:
            print(json.dumps({"method": method, "params": params}), file=file)

    async def handle(self, method, params, is_notification):
        self.log(method, params)
        return await getattr(self, method.replace("/", "_"))(params)

    async def initialize(self, params):
        self.log("start", {"pid": os.getpid(), "env": dict(os.environ)})
        can = {"loadSession": True, "promptCapabilities": {"image": True}}
        terminal = {"type": "terminal", "id": "code", "name": "With a code", "args": ["login"]}
        return {
            "protocolVersion": 1,
            "agentInfo": {
                "name": self.ways.get("name", "scripted"),
                "version": self.ways.get("version", "1"),
            },
            "agentCapabilities": self.ways.get("can", can),
            "authMethods": [{"id": "browser", "name": "In a browser"}, terminal],
        }

    async def authenticate(self, params):
        (self.folder / "signed-in").touch()
        return {}

    async def session_new(self, params):
        if self.ways.get("needs_sign_in") and not (self.folder / "signed-in").exists():
            raise acp.RequestError.auth_required()
        (self.folder / "sessions" / (made := uuid4().hex)).touch()
        return {"sessionId": made, **await self.opened(made)}

    async def session_load(self, params):
        if not (self.folder / "sessions" / params["sessionId"]).exists():
            raise acp.RequestError.resource_not_found()
        await self.play(params["sessionId"], "replayed")
        return await self.opened(params["sessionId"])

    async def opened(self, session):
        names = self.ways.get("commands", ("review", "compact"))
        commands = [{"name": it, "description": f"Do a {it}"} for it in names]
        await self.play(session, update("available_commands_update", availableCommands=commands))
        if not self.ways.get("is_old"):
            return self.options()
        modes = [{"id": it, "name": it.title()} for it in ("default", "plan")]
        return {"modes": {"currentModeId": "default", "availableModes": modes}}

    def options(self):
        offered = {"mode": ("default", "plan"), "model": ("small", "large")}
        return {
            "configOptions": [
                {"id": key, "name": key.title(), "category": key, "type": "select"}
                | {"currentValue": self.chosen[key]}
                | {"options": [{"value": it, "name": it.title()} for it in values]}
                for key, values in offered.items()
            ]
        }

    async def session_set_config_option(self, params):
        self.chosen[params["configId"]] = params["value"]
        return self.options()

    async def session_set_mode(self, params):
        return {}

    async def session_cancel(self, params):
        self.cancelled = True

    async def session_prompt(self, params):
        self.cancelled, steps = False, ["OK"]
        if path := min(self.folder.glob("script-*"), default=None):
            steps = json.loads(path.read_text())
            path.unlink()
        for step in steps:
            if isinstance(step, dict) and "answer" in step:
                return {"stopReason": "end_turn", **step["answer"]}
            await self.play(params["sessionId"], step)
            if self.cancelled:
                for last in self.ways.get("on_cancel", ()):
                    await self.play(params["sessionId"], last)
                return {"stopReason": "cancelled"}
        return {"stopReason": "end_turn", "usage": USAGE}

    async def play_once_released(self, session, steps):
        for step in (HOLD, *steps):
            await self.play(session, step)

    async def play(self, session, step):
        if isinstance(step, str):
            step = update("agent_message_chunk", content={"type": "text", "text": step})
        if "update" in step:
            await self.client.send_notification("session/update", {"sessionId": session, **step})
        elif "ask" in step:
            options = [{"optionId": it, "kind": it, "name": name} for it, name in _CHOICES.items()]
            request = {"sessionId": session, "toolCall": step["ask"], "options": options}
            asking = asyncio.create_task(
                self.client.send_request("session/request_permission", request)
            )
            await asyncio.sleep(0)
            for meanwhile in step["meanwhile"]:
                await self.play(session, meanwhile)
            self.log("told", await asking)
        elif "later" in step:
            self.later = asyncio.create_task(self.play_once_released(session, step["later"]))
        elif "shell" in step:
            subprocess.run(step["shell"], shell=True, check=True, stdout=sys.stderr)
        elif "refuse" in step:
            raise acp.RequestError.internal_error({"details": step["refuse"]})
        elif "crash" in step:
            print(step["crash"], os.environ.get("AGENT_TOKEN", ""), file=sys.stderr, flush=True)
            os._exit(3)
        else:
            while "hang" in step or not (self.cancelled or (self.folder / "go").exists()):
                await asyncio.sleep(0.01)


async def _serve(folder):
    agent = _Agent(folder)
    reader, writer = await acp.stdio_streams(limit=2**26)
    async with acp.connection.Connection(agent.handle, writer, reader) as agent.client:
        await agent.client.main_loop()


if __name__ == "__main__":
    sys.path.pop(0)  # Its neighbours would hide modules of the same names.
    import acp

    print("A greeting that is no JSON", flush=True)
    asyncio.run(_serve(Path(sys.argv[1])))
