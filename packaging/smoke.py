"""Try an installed Kxen Desktop from outside: smoke.py FOLDER_WITH_THE_COMMANDS

It reaches every command, lazy import, resource and child process, because those are what an
installation loses. Each new one gets a step here.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from kxen_desktop.engine.importing.records import zstd
from tests.support import language_server
from tests.support.agent import DEFINITION
from tests.support.data import SAMPLES, copy_sample
from tests.support.documents import SCAN, pdf, picture
from tests.support.editor import Editor
from tests.support.foreign import Claude, Codex
from tests.support.hosted_agent import ScriptedAgent
from tests.support.mcp_library_server import with_library
from tests.support.mcp_server import RemoteServer, stdio
from tests.support.model_server import Call, Finish, ModelServer, Page, obey_the_test
from tests.support.opencode_db import Opencode
from tests.support.processes import UNDER_WINE, path_with_checkout

PATIENCE_SECONDS = 120


class Installation:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs = programs
        self.scratch = scratch
        self.root = scratch / "root"
        self.log = scratch / "log/kxen.log"
        self.workspace = scratch / "project"
        self.workspace.mkdir()
        inherited = {name: value for name, value in os.environ.items() if "KXEN_" not in name}
        folders = ("HOME", "USERPROFILE", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "TMPDIR", "TEMP")
        self.environment = inherited | dict.fromkeys(folders, str(scratch))
        self.environment |= {"KXEN_DATA_DIR": str(self.root), "QT_QPA_PLATFORM": "offscreen"}
        self.environment["KXEN_LOG_DIR"] = str(self.log.parent)

    def start(
        self, program: str, *arguments: object, stderr: int | None = None
    ) -> "subprocess.Popen[str]":
        path = shutil.which(program, path=self.programs)
        expect(path is not None, f"{program} is installed")
        return subprocess.Popen(
            [str(path), *map(str, arguments)],
            env=self.environment,
            cwd=self.scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            encoding="utf-8",
        )

    def run(self, program: str, *arguments: object, stdin: str = "") -> str:
        process = self.start(program, *arguments)
        output = process.communicate(stdin, PATIENCE_SECONDS)[0]
        expect(process.returncode == 0, f"{program} {' '.join(map(str, arguments))} exits 0")
        return output

    def ctl(self, *arguments: object) -> Any:
        return json.loads(self.run("kxenctl", *arguments, "--json"))


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"Smoke test failed. Expected: {what}")


def try_kxenctl(app: Installation) -> None:
    session = app.ctl("session", "new", "--workspace", app.workspace)["id"]
    line = {"role": "assistant", "parts": [{"type": "text", "text": "```python\npass\n```"}]}
    app.run("kxenctl", "session", "append", session, stdin=json.dumps(line))
    server = ModelServer()
    for protocol in ("openai", "openai-responses", "anthropic"):
        address = ("--protocol", protocol, "--base-url", server.url)
        app.ctl("provider", "add", "a", *address, "--model", "m", "--use")
        reply = app.ctl("session", "send", session, "--text", "Hello")
        expect(reply["parts"] == [{"type": "text", "text": "OK"}], f"a reply over {protocol}")
    logged = app.log.read_text("utf-8")
    expect("answered after" in logged and "Hello" not in logged, "calls are logged, without text")
    obey_the_test(server)
    expect(app.ctl("--debug", "provider", "test")["shortcomings"] == [], "a connection test passes")
    expect("Reply 1: HTTP 200" in app.log.read_text("utf-8"), "--debug logs the replies")
    server.close()
    expect(len(app.ctl("session", "show", session)["messages"]) == 7, "seven messages")
    expect(len(app.ctl("session", "list")) == 1, "one session")
    expect(app.ctl("usage")["input"] == 50, "the turns and the test are counted")
    branch = app.ctl("session", "fork", session, "--at", reply["id"])["id"]
    expect("parent-session" in app.run("kxenctl", "session", "export", branch), "an export")
    app.ctl("session", "delete", branch)
    if sys.platform == "linux":  # Elsewhere the trash may not be readable.
        app.ctl("session", "restore", branch)
        expect(len(app.ctl("session", "list")) == 2, "the branch is back")
    expect(app.ctl("trust", "add", app.workspace) == app.ctl("trust", "list") != [], "trust")
    expect(app.ctl("trust", "remove", app.workspace) == [], "trust is revoked")
    expect(app.ctl("recovery", "start") == {"findings": []}, "nothing needs attention")
    expect("--workspace" in app.run("kxenctl", "completion", "bash"), "a completion script")


def try_first_format(app: Installation) -> None:
    """The window recovers the root as it starts, so the commands are compared after that too."""
    root = copy_sample("format-1", app.scratch / "format-1")
    expected = json.loads((SAMPLES / "format-1.expected.json").read_text("utf-8"))
    for moment in ("before", "after"):
        for words, printed in expected.items():
            found = app.ctl("--data-dir", root, *words.split())
            expect(found == printed, f"`{words}` as in format version 1, {moment} the window")
        if moment == "before":
            try_window(app, root.name, "--data-dir", root)


def try_tools(app: Installation) -> None:
    server, session = ModelServer(), app.ctl("session", "new", "--workspace", app.workspace)["id"]
    config = (app.root / "config.toml").read_text()
    (app.root / "config.toml").write_text(re.sub(r"http://[^\"]+", server.url, config))
    server.pages["/v1/page"] = Page(b"<h1>A page</h1>")
    server.script(
        Call("write", path="a.txt", content="made"),
        Call("grep", pattern="ma.e"),
        Call("exec", command="set" if sys.platform == "win32" else "env"),
        Call(
            "exec",
            command="ping -n 9 127.0.0.1" if sys.platform == "win32" else "sleep 9",
            timeout_ms=200,
        ),
        Call("webfetch", url=f"{server.url}/models"),
        Call("webfetch", url=f"{server.url}/page"),
        Finish(),
    )
    app.ctl("session", "send", session, "--text", "Work", "--yes")
    server.close()
    messages = app.ctl("session", "show", session)["messages"]
    outputs = "".join(part["output"] for part in messages[-2]["parts"])
    for wanted in ("a.txt:1: made", "KXEN_COMMAND_ID=", "stopped after", "test-model", "# A page"):
        expect(wanted in outputs, f"{wanted!r} from a tool, but got {outputs!r}")
    label = messages[-2]["parts"][2]["desktop"]["sandbox"]
    if sys.platform == "win32":  # Wine enforces no token, which the app must find out.
        wanted = "none" if UNDER_WINE else "Low integrity (writes only)"
        expect(label == wanted, f"a command's sandbox is {wanted!r}, but got {label!r}")
    else:
        expect(label != "none", "a command runs in the sandbox")
    expect(not re.search(r"_internal|_PYI_|Contents/Frameworks", outputs), "the user's environment")
    if shutil.which("git"):
        app.ctl("session", "rewind", session, "--to", messages[0]["id"], "--yes")
        expect(not (app.workspace / "a.txt").exists(), "the file is rewound")
    else:
        print("There is no git, so rewinding files was not tried.")


def try_inputs_and_diagnostics(app: Installation) -> None:
    new = "session", "new", "--workspace", app.workspace, "--mode", "accept-edits"
    server, session = ModelServer(), app.ctl(*new)["id"]
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    more = f'[search]\nsearxng_url = "{server.url}"\n'
    more += f"[commands]\nwritable = ['{app.scratch / 'bin'}']\n"  # For the language server's log.
    (app.root / "config.toml").write_text(config + more)
    (app.root / "mcp.json").write_text(json.dumps({"mcpServers": {"a": with_library()}}))
    server.pages["/v1/search?q=a&format=json"] = Page(b'{"results": [{"url": "a-result"}]}')
    files = {f"a.{it}": picture(kind=it) for it in ("png", "jpeg", "gif", "webp", "bmp", "tiff")}
    for name, content in (files := files | {"a.pdf": pdf("On paper", SCAN)}).items():
        (app.scratch / name).write_bytes(content)
    path, app.environment["PATH"] = os.environ["PATH"], language_server.install(app.scratch / "bin")
    app.ctl("trust", "add", app.workspace)
    server.script(
        Call("write", path="a.go", content="bad word"),
        Call("websearch", query="a"),
        Call("mcp__a__read_resource", uri="notes://report"),
        Finish(),
    )
    app.ctl("session", "send", session, "--text=See", "--yes", *(f"--attach={it}" for it in files))
    server.close()
    sent = json.dumps(server.chats[-1].body)
    expect(sent.count("image/") == len(files), "each kind of image and a scanned page are sent")
    for wanted in ("On paper", "a.go:1:1: no word", "a-result", "Sales rose"):
        expect(wanted in sent, f"{wanted!r} reaches the model")
    app.environment["PATH"] = path
    app.ctl("trust", "remove", app.workspace)
    (app.root / "config.toml").write_text(config)
    (app.root / "mcp.json").unlink()


def try_recovery(app: Installation) -> None:
    session = app.ctl("session", "list")[0]["id"]
    with (app.root / "sessions" / f"{session}.jsonl").open("ab") as log:
        log.write(b'{"id":"torn')
    expect(app.ctl("recovery", "inspect", session)["session"]["repairable"], "a torn tail")
    expect(app.ctl("recovery", "salvage", session)["message_revision"] > 0, "a salvaged copy")
    app.ctl("recovery", "resolve", app.ctl("recovery", "list")[0]["id"], "repair")
    for command in ("repair", "clear"):
        expect(
            app.ctl("recovery", command, session)["session"]["messages"]["status"] == "healthy",
            command,
        )
    expect("pydantic" in app.run("kxenctl", "doctor"), "the diagnostics name the libraries")


def try_import_and_search(app: Installation) -> None:
    claude = Claude().user("导入的问题").reply("<img>").save(app.scratch / "claude.jsonl")
    (codex := app.scratch / "codex.jsonl.zst").write_bytes(
        zstd.compress(Codex().turn("Two").data())
    )
    for tool, path in (("claude-code", claude), ("codex", codex)):
        expect(
            len(made := app.ctl("import", tool, path)["sessions"]) == 1, f"a session from {tool}"
        )
        expect(
            "<img" not in app.run("kxenctl", "session", "export", *made), "HTML is exported as text"
        )
    expect(len(app.ctl("search", "问题")) == 2, "the title and the message are found")
    long = {"role": "user", "parts": [{"type": "text", "text": "hay " * 1_200_000 + "a-pin"}]}
    app.run("kxenctl", "session", "append", *made, stdin=json.dumps(long))
    expect(len(app.ctl("search", "a-pin")) == 1, "a long message is found")
    expect("without its helper" not in app.log.read_text("utf-8"), "a helper packs the index")
    opencode = Opencode(app.scratch / "opencode")
    opencode.session("a")
    opencode.user("a", "Three")
    opencode.database.close()
    app.ctl("mirror", "add", "opencode", app.scratch / "opencode")
    expect(len(app.ctl("mirror", "sync")["new"]) == 1, "a mirrored session")
    expect(
        app.ctl("mirror", "remove", "opencode") == app.ctl("mirror", "list") == [], "no source left"
    )


def try_knowledge_and_mcp(app: Installation) -> None:
    (notes := app.workspace / ".agents/notes").mkdir()
    (notes / "a.md").write_text("---\ndescription: Adding\n---\nSums are exact.")
    here = "--workspace", app.workspace
    app.ctl("knowledge", "move", "notes/a", *here, "--to", "personal")
    expect(app.ctl("knowledge", "list", *here)[0]["description"] == "Adding", "the note is listed")
    server, remote = ModelServer(), RemoteServer()
    session = app.ctl("session", "new", *here)["id"]
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    config += "[experimental]\nremote_mcp = true\n"
    config += f'[embedding]\nprovider = "openai"\nbase_url = "{server.url}"\n'
    (app.root / "config.toml").write_text(config)
    (app.root / "mcp.json").write_text(
        json.dumps({"mcpServers": {"a": stdio(), "b": {"url": remote.url}}})
    )
    server.script(*(Call(f"mcp__{it}__add", a=1, b=2) for it in "ab"), Finish())
    app.ctl("session", "send", session, "--text", "Adding", "--yes")
    for each in (server, remote):
        each.close()
    outputs = [it["output"] for it in app.ctl("session", "show", session)["messages"][-2]["parts"]]
    expect(outputs == ["3", "3"], f"a sum over each transport, but got {outputs}")
    expect("Sums are exact" in str(server.chats[0].body), "the note is sent")
    expect((app.root / "embedding-cache.json").exists(), "it is embedded")


def try_unattended(app: Installation) -> None:
    expect(app.ctl("goal", "list") == app.ctl("schedule", "list") == [], "no goal or schedule")
    server, bundle = ModelServer(), app.scratch / "bundle.json"
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    (app.root / "config.toml").write_text(config)
    if sys.platform == "win32":
        with (app.root / "config.toml").open("a") as file:
            file.write("\n[commands]\nsandbox = false\n")
    server.script(DEFINITION.replace("[read]", "[exec]"), Finish())
    server.script(Call("exec", command="echo from-a-tool"), Finish())
    here = "--workspace", app.workspace
    said = app.run("kxen-agent", "--debug", "--task", "Work", "--allow-shell", *here)
    server.close()
    expect('"output":"exit 0\\nfrom-a-tool' in said, f"the agent's tool runs, but got {said!r}")
    expect("from-a-tool" in app.log.read_text("utf-8"), "--debug logs the agent's requests")
    session = json.loads(said.splitlines()[0])["session_id"]
    app.run("kxen-agent", "session", "export", session, "--output", bundle)
    app.run("kxen-agent", "session", "import", bundle, *here, "--state-dir", app.scratch / "other")


def try_editor(app: Installation) -> None:
    server = ModelServer()
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    (app.root / "config.toml").write_text(config)
    editor = Editor([shutil.which("kxen-agent", path=app.programs)], app.environment)
    editor.answers.append("allow")
    server.script(Call("write", path="from-an-editor.txt", content="made"), Finish())
    reason = editor.say(editor.new(app.workspace, "ask"), "Work")
    server.close()
    expect((reason, editor.text()[-2:]) == ("end_turn", "OK"), "a turn over `kxen-agent acp`")
    expect((app.workspace / "from-an-editor.txt").exists(), "the editor's approval counts")
    expect(editor.leave() == 0, "`kxen-agent acp` exits 0 when the editor goes")


def try_hosted_agent(app: Installation) -> None:
    guest = ScriptedAgent(app.scratch / "guest")
    app.ctl("agent", "add", "guest", "--command", guest.command)
    app.ctl("trust", "add", app.workspace)
    session = app.ctl("session", "new", "--workspace", app.workspace)["id"]
    app.ctl("session", "use", session, "--agent", "guest", "--option", "model=large")
    reply = app.ctl("session", "send", session, "--text", "Hello")
    expect(
        (reply["parts"][0]["text"], reply["model"]["model"]) == ("OK", "large"), "a hosted reply"
    )
    app.ctl("session", "use", session)
    app.ctl("trust", "remove", app.workspace)
    expect(
        app.ctl("agent", "remove", "guest") == app.ctl("agent", "list") == [], "no agent is left"
    )


def try_team_and_workflow(app: Installation) -> None:
    server, session = ModelServer(), app.ctl("session", "new", "--workspace", app.workspace)["id"]
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    (app.root / "config.toml").write_text(config)
    server.script("Reported", Finish(), to="You are ana")
    spawn = Call("team", action="spawn", name="ana", text="Work")
    server.script(spawn, Call("team", action="wait"), Finish())
    app.ctl("session", "send", session, "--text", "Form a team", "--yes")
    expect(len(app.ctl("team", "show", session)["members"]) == 1, "a teammate")
    (script := app.scratch / "script.js").write_text("return await agent('a') + 6 * 7")
    result = app.ctl("workflow", "run", script, "--session", session, "--run-id", "a")["result"]
    server.close()
    expect(result == "OK42", f"a script's result, but got {result!r}")


def try_sub_agent(app: Installation) -> None:
    server, session = ModelServer(), app.ctl("session", "new", "--workspace", app.workspace)["id"]
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    (app.root / "config.toml").write_text(config)
    (app.workspace / "sought.txt").write_text("needle")
    searches = Call("glob", pattern="sought.*"), Call("grep", pattern="needle")
    server.script(*searches, Finish(), to="You are a sub-agent")
    server.script(Call("agent", prompt="Search"), Finish())
    app.ctl("session", "send", session, "--text", "Delegate")
    server.close()
    steps = "".join(it.read_text("utf-8") for it in app.root.glob("sessions/*/desktop/sub-agent-*"))
    expect("sought.txt:1: needle" in steps, "a sub-agent's search is among its steps")


def try_ripgrep(app: Installation) -> None:
    """A search gives the same answer without it, so no search can show that it was lost."""
    around = Path(str(shutil.which("kxenctl", path=app.programs))).resolve().parent
    for inside in (around / "_internal", around.parent / "Frameworks"):
        if (inside / "kxen_desktop").is_dir():  # A wheel holds none.
            program = shutil.which("rg", path=inside / "kxen_desktop/resources/programs")
            said = subprocess.check_output([program, "--version"]) if program else b""
            expect(said.startswith(b"ripgrep"), "the installer's own ripgrep runs")


def try_bots(app: Installation) -> None:
    """On kxen's own sample, whose routine needs the time zones."""
    shutil.copytree(SAMPLES / "kxen-root/bots", app.root / "bots")
    server = ModelServer()
    config = re.sub(r"http://[^\"]+", server.url, (app.root / "config.toml").read_text())
    (app.root / "config.toml").write_text(config)
    done = app.ctl("bot", "run", app.ctl("bot", "list")[0]["id"], "--text", "Work")
    server.close()
    expect(done["id"] == app.ctl("bot", "runs")[0]["id"], "the run is listed")
    (routine,) = (app.root / "bots/routines").iterdir()
    local = {"version": 1, "confirmed": [routine.name]}
    (app.root / "desktop/bots.json").write_text(json.dumps(local))
    app.environment["PYTHONTZPATH"] = ""  # As on Windows, which has no zones of its own.


def try_backups(app: Installation) -> None:
    disk, new = app.scratch / "disk", app.scratch / "restored"
    expect(app.ctl("backup", "folder", disk) == {"folder": str(disk)}, "a folder is chosen")
    made = app.ctl("backup", "create")["id"]
    expect(app.ctl("backup", "list")[0]["id"] == made, "the backup is listed first")
    expect(app.ctl("backup", "verify")["damaged"] == [], "it reads back")
    session = app.ctl("backup", "show", made)[0]["id"]
    expect(app.ctl("backup", "bring-back", made, session)["id"] == session, "a session is in it")
    app.ctl("backup", "restore", made, "--into", new)
    for words in (("session", "list"), ("usage",)):
        expect(app.ctl("--data-dir", new, *words) == app.ctl(*words), f"{words} is restored")
    moved = app.ctl("--data-dir", new, "backup", "repoint", app.workspace.resolve(), disk)
    expect(moved["sessions"] > 0, "a workspace gets a new path")


def try_window(app: Installation, root_pattern: str, *arguments: object) -> None:
    """The window saves its place a moment after it has shown a session."""
    window = app.start("kxen-desktop", *arguments)
    deadline = time.monotonic() + PATIENCE_SECONDS
    try:
        while not any(
            json.loads(path.read_text("utf-8"))["window_geometry"]
            for path in app.scratch.glob(f"{root_pattern}/desktop/preferences.json")
        ):
            expect(window.poll() is None and time.monotonic() < deadline, "the window opens")
            time.sleep(0.1)
        if not arguments:
            app.run("kxen-desktop", app.workspace)  # A second start hands over.
    finally:
        window.terminate()
        window.communicate(timeout=PATIENCE_SECONDS)
    expect(window.returncode == 0 or sys.platform == "win32", "the window closes cleanly")


def try_chinese(app: Installation) -> None:
    """A window that finds its data in use says so on stderr, in the user's language."""
    (app.root / "desktop/preferences.json").write_text('{"version": 1, "language": "zh_CN"}')
    holder = app.start("kxenctl", "session", "append", app.ctl("session", "list")[0]["id"])
    assert holder.stdout
    print('{"role": "user", "parts": []}', file=holder.stdin, flush=True)
    holder.stdout.readline()
    window = app.start("kxen-desktop", stderr=subprocess.STDOUT)
    assert window.stdout
    said = next((line for line in window.stdout if line.startswith("kxen-desktop:")), "")
    for process in (window, holder):
        process.kill()
        process.communicate()
    expect("数据文件夹" in said, f"a refusal in Chinese, but got {said!r}")


def main() -> None:
    os.environ["PATH"] = path_with_checkout()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        app = Installation(Path(sys.argv[1]), Path(scratch))
        versions = {
            app.run(name, "--version").split()[-1]
            for name in ("kxenctl", "kxen-agent", "kxen-desktop")
        }
        expect(len(versions) == 1, "one version number")
        try_kxenctl(app)
        try_tools(app)
        try_recovery(app)
        try_import_and_search(app)
        try_inputs_and_diagnostics(app)
        try_knowledge_and_mcp(app)
        try_unattended(app)
        try_editor(app)
        try_hosted_agent(app)
        try_team_and_workflow(app)
        try_sub_agent(app)
        try_ripgrep(app)
        try_bots(app)
        try_backups(app)
        try_first_format(app)
        said = app.run("kxen-desktop", "--self-test", "--debug")
        expect(said.strip() == "Done.", f"every screen and the prices load, but got {said!r}")
        try_window(app, "root")
        events = next((app.root / "bots/routines").glob("*/events.jsonl")).read_text("utf-8")
        expect('"paused"' not in events, "the routine's time zone is known")
        try_window(app, "kxen-demo-*/root", "--demo")
        try_chinese(app)
        logged = "".join(it.read_text("utf-8") for it in app.log.parent.glob("kxen.log*"))
        expect("Started kxen-desktop" in logged, "the window keeps a log")
        errors = re.findall(r"^\S+ ERROR .*", logged, re.MULTILINE)
        expect(not errors, f"no unexpected error, but got {errors}")
    print("Smoke test passed.")


if __name__ == "__main__":
    main()
