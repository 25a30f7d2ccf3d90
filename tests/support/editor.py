"""An editor made of the SDK's client, with `kxen-agent acp` as its child process."""

import asyncio
import json
import sys
import threading

import acp
from acp import schema

from tests.support.agent import MAIN

_PATIENCE_SECONDS = 100


class Editor:
    """`call` blocks, and `begin` returns a future. What was received is kept as plain JSON."""

    def __init__(self, command=(sys.executable, "-c", MAIN), env=None, **abilities):
        self.received, self.questions = [], []
        self.answers = []  # The ids of the options to choose. With none left, a question waits.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._run(self._start(command, env))
        capabilities = schema.ClientCapabilities.model_validate(abilities)
        self.greeting = self.call(
            "initialize", protocol_version=1, client_capabilities=capabilities
        )

    def begin(self, method, **fields):
        request = getattr(self._agent, method)(**fields)
        return asyncio.run_coroutine_threadsafe(request, self._loop)

    def call(self, method, **fields):
        return self.begin(method, **fields).result(_PATIENCE_SECONDS)

    def new(self, workspace, mode=None, servers=()):
        session = self.call("new_session", cwd=str(workspace), mcp_servers=list(servers)).session_id
        if mode:
            self.call("set_session_mode", session_id=session, mode_id=mode)
        return session

    def load(self, session, workspace):
        return self.call("load_session", session_id=session, cwd=str(workspace), mcp_servers=[])

    def begin_prompt(self, session, *blocks):
        prompt = [schema.TextContentBlock(text=it) if isinstance(it, str) else it for it in blocks]
        return self.begin("prompt", session_id=session, prompt=prompt)

    def say(self, session, *blocks):
        return self.begin_prompt(session, *blocks).result(_PATIENCE_SECONDS).stop_reason

    def updates(self, *kinds, session=None):
        return [
            it["params"]["update"]
            for it in self.received.copy()
            if it.get("method") == "session/update"
            and it["params"]["update"]["sessionUpdate"] in kinds
            and session in (None, it["params"]["sessionId"])
        ]

    def text(self, kind="agent_message_chunk", session=None):
        return "".join(it["content"].get("text", "") for it in self.updates(kind, session=session))

    def calls(self):
        """Each tool call as it is shown now, with the statuses that it went through."""
        shown = {}
        for update in self.updates("tool_call", "tool_call_update"):
            if update["sessionUpdate"] == "tool_call":
                assert update["toolCallId"] not in shown
                shown[update["toolCallId"]] = {"statuses": []}
            call = shown[update["toolCallId"]]
            call |= update
            call["statuses"] += [update["status"]] if "status" in update else []
        return list(shown.values())

    def leave(self, how="close"):
        """End the agent by closing its input, or by `terminate` or `kill`. Return its status."""
        if self._thread.is_alive():
            self._run(self._leave(how))
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            assert "Traceback" not in self.errors, self.errors
        return self.process.returncode

    async def session_update(self, **_):
        """The SDK has checked it against the schema by now, and `received` has it."""

    async def request_permission(self, tool_call, options, **_):
        self.questions.append((tool_call, options))
        while not self.answers:
            await asyncio.sleep(0.01)
        if (answer := self.answers.pop(0)) is None:
            return schema.RequestPermissionResponse(outcome={"outcome": "cancelled"})
        if isinstance(answer, Exception):
            raise answer
        return schema.RequestPermissionResponse(outcome={"outcome": "selected", "optionId": answer})

    async def create_elicitation(self, message, mode, **_):
        self.questions.append((message, mode))
        return schema.AcceptElicitationResponse(content={"answer": self.answers.pop(0)})

    async def _start(self, command, env):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
        self.process = await asyncio.create_subprocess_exec(
            *command, "acp", env=env, limit=2**26, **pipes
        )
        lines = asyncio.StreamReader()
        self._reading = asyncio.gather(self._tap(lines), self.process.stderr.read())
        self._agent = acp.connect_to_agent(
            self, self.process.stdin, lines, use_unstable_protocol=True
        )

    async def _tap(self, lines):
        """A line that is not of the protocol fails the test, when the editor leaves."""
        try:
            while line := await self.process.stdout.readline():
                self.received.append(message := json.loads(line))
                assert message["jsonrpc"] == "2.0"
                lines.feed_data(line)
        finally:
            lines.feed_eof()

    async def _leave(self, how):
        getattr(self.process.stdin if how == "close" else self.process, how)()
        await self.process.wait()
        self.errors = (await self._reading)[1].decode()
        await self._agent.close()

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(_PATIENCE_SECONDS)
