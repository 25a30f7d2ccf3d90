"""Three sessions with tools, queues, goals, rewinds, teams, workflows and a bot, and a kill."""

import os
import random
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from kxen_desktop.log.files import logged_lines
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from tests.support.bots import published
from tests.support.data import connect, content_of, spent
from tests.support.model_server import Call, Finish, Hold
from tests.support.processes import wait_until

KILLS = int(os.environ.get("KXEN_TEST_KILLS", "3"))


def improvise(server, effects, body):
    """Each side effect has a name of its own, so one that is repeated shows."""
    last, name, pause = body["messages"][-1], uuid4().hex, Hold(random.uniform(0, 0.15))
    asked = re.findall(r"\b(work|team|script|fetch|step) [0-9a-f]{32}", str(last["content"]))
    calls = {
        "work": [
            Call("write", path=f"{name}.txt", content="a"),
            Call("exec", command=f'echo {name}>> "{effects}"'),
        ],
        "step": [Call("exec", command=f'echo {name}>> "{effects}"')],
        "team": [Call("team", action="spawn", name=name[:8], text=f"step {name}")],
        "script": [
            Call(
                "workflow",
                script=f"return parallel([1, 2].map(it => () => agent('step {name} ' + it)))",
            )
        ],
        "fetch": [Call("webfetch", url=f"{server.url}/{name}")],
    }
    steps = calls[asked[-1]] if asked and last["role"] == "user" else []
    return "Some ", pause, "words", *steps, Finish()


@pytest.mark.timeout(60 * KILLS)
def test_nothing_shown_is_lost_and_nothing_is_repeated(engine, root, server, tmp_path, data_dir):
    connect(root, server.url)
    root.preferences.set(system_notifications=False)
    for name in "abc":
        (tmp_path / name).mkdir()
        engine.chat.new_session(tmp_path / name)
    published(engine.bots(), bot_id="bot_a", capabilities=["webfetch"])
    root.close()
    (effects := tmp_path / "effects").touch()
    server.next_script = lambda body: improvise(server, effects, body)
    chance, shown, sent = random.Random(1), set(), set()

    for seed in range(KILLS):
        command = [sys.executable, "-m", "tests.support.afternoon", str(seed)]
        requests = len(server.requests)
        with (
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
            ) as app,
            ThreadPoolExecutor() as pool,
        ):
            try:
                assert "ready\n" in iter(app.stdout.readline, "")
                assert len(server.requests) == requests, "nothing resumes unasked"
                said = pool.submit(app.stdout.read)
                print(file=app.stdin, flush=True)
                wait_until(lambda before=requests: len(server.requests) > before)
                time.sleep(chance.uniform(0, 4))
                assert app.poll() is None
            finally:
                app.kill()
        shown.update(re.findall(r"shown (\S+)\n", said.result()))
        sent.update(re.findall(r"sent (\S+)\n", said.result()))
        time.sleep(0.2)  # For requests that were on their way.

    with DataRoot(Layout(data_dir)) as after:
        ids = after.recovery.all_ids()
        messages = [it for each in ids for it in after.sessions.messages(each)]
        waiting = [it.text for each in ids for it in after.queues.read(each).items]
        everything = str([messages, waiting])
        assert shown <= set(map(content_of, messages))
        assert [it for it in sent if it not in everything] == []
        done = effects.read_text().split() + [it.path for it in server.requests if not it.body]
        assert [it for it, times in Counter(done).items() if times > 1] == []
        tokens, _, unknown = spent(after)
        assert tokens // 10 <= len(server.chats) <= tokens // 10 + unknown
        assert [(it.headline, it.reason) for it in after.findings() if it.kind != "unknown"] == []
        assert logged_lines("ERROR") == []
        print(f"{KILLS} kills, {len(shown)} messages, {len(done)} side effects")
        print(f"{len(server.chats)} requests: {tokens // 10} counted, {unknown} UNKNOWN")
        assert shown
