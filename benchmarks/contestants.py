"""Each function points one agent at a model server, and returns how to give it a job."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

JOB = "Do the job"
_OURS = Path(sys.executable).parent


class Setting(NamedTuple):
    url: str
    home: Path
    workspace: Path
    environment: dict[str, str]
    installed: Path  # The peers are in this `node_modules`.


class Start(NamedTuple):
    command: list[str | Path]
    tool: str
    argument: str = "command"


Contestant = Callable[[Setting], Start]


def kxenctl(at: Setting) -> Start:
    _connect(at)
    program = _OURS / "kxenctl"
    new: list[str | Path] = [program, "session", "new", "--workspace", at.workspace, "--json"]
    made = json.loads(subprocess.check_output(new, env=at.environment))
    return Start([program, "session", "send", made["id"], "--yes", "--text", JOB], "exec")


def kxenctl_beside(sessions: int) -> Contestant:
    def start(at: Setting) -> Start:
        spent = {f"ses_{it:032x}": {"input": 9000, "output": 700} for it in range(sessions)}
        _write(at.home / ".agents/kxen/usage.json", json.dumps(spent))
        return kxenctl(at)

    return start


def kxen_agent(at: Setting) -> Start:
    _connect(at)
    spec = {"objective": JOB, "instructions": ["Be brief"], "execution": {"maxTurns": 1000}}
    spec["capabilities"] = {"required": ["exec"]}
    definition = {"apiVersion": "kxen.ai/v1alpha1", "kind": "DCPAgent", "metadata": {"name": "a"}}
    _write(file := at.home / "agent.yaml", json.dumps(definition | {"spec": spec}))
    return Start([_OURS / "kxen-agent", "--agent", file, "--allow-shell", "--task", JOB], "exec")


def claude_code(at: Setting) -> Start:
    at.environment.update(
        ANTHROPIC_BASE_URL=at.url.removesuffix("/v1"),
        ANTHROPIC_API_KEY="made-up",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    program = _native(at, "@anthropic-ai/claude-agent-sdk-*/claude")
    return Start([program, "--allowedTools=Bash", "--print", JOB], "Bash")


def codex(at: Setting) -> Start:
    server = f'{{name = "a", base_url = "{at.url}", wire_api = "responses"}}'
    settings = f'model = "m"\nmodel_provider = "a"\nmodel_providers.a = {server}\n'
    _write(at.home / ".codex/config.toml", settings)
    program = _native(at, "@openai/codex-*/vendor/*/bin/codex")
    return Start([program, "exec", "--sandbox=danger-full-access", JOB], "exec_command", "cmd")


def opencode(at: Setting) -> Start:
    server = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": at.url}}
    settings = {"model": "a/m", "provider": {"a": server | {"models": {"m": {}}}}}
    quiet = {"autoupdate": False, "permission": "allow"}
    _write(at.home / ".config/opencode/opencode.json", json.dumps(settings | quiet))
    at.environment.update(OPENCODE_DISABLE_MODELS_FETCH="1", OPENCODE_DISABLE_DEFAULT_PLUGINS="1")
    return Start([_native(at, "opencode-*-*/bin/opencode"), "run", JOB], "bash")


PEERS: dict[str, Contestant] = {"Claude Code": claude_code, "Codex": codex, "opencode": opencode}


def _connect(at: Setting) -> None:
    provider = f'[custom_providers.a]\nbase_url = "{at.url}"\nmodels = ["m"]\n'
    role = '[roles.chat]\nprovider = "custom:a"\nmodel = "m"\n'
    _write(at.home / ".agents/kxen/config.toml", role + provider)


def _native(at: Setting, pattern: str) -> Path:
    """The program itself, so that no launcher in Node.js is timed with it."""
    if found := sorted(at.installed.glob(pattern)):
        return found[0]
    raise SystemExit(f"{at.installed} has no {pattern}. See docs/performance.md.")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
