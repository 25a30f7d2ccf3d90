"""This module builds a report for a bug tracker.

It uses counts, sizes and causes, never content.
"""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from kxen_desktop import __version__
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.log.files import log_path, logged_lines
from kxen_desktop.log.writer import flush_log
from kxen_desktop.store.base.findings import FindingKind
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.sandbox.launcher import SandboxLauncher
from kxen_desktop.tools.sandbox.policy import WritesOnlyMechanism
from kxen_desktop.tools.sandbox.wording import writes_only_in_words

LIBRARIES = ("PySide6-Essentials", "pydantic", "filelock", "watchdog", "httpx2", "genai-prices")
_LOG_LINES = 100


def diagnostics(root: DataRoot) -> str:
    sections = {
        "System": _system(root),
        "Data": _data(root),
        "Findings": _findings(root),
        "Recent warnings and errors": _recent_trouble(),
    }
    text = "# Kxen Desktop diagnostics\n"
    for title, lines in sections.items():
        text += f"\n## {title}\n\n" + ("\n".join(lines) or "None.") + "\n"
    home = str(Path.home())
    return root.settings.credentials.redact(text.replace(home, "~") if len(home) > 1 else text)


def _system(root: DataRoot) -> Iterator[str]:
    yield f"- Kxen Desktop {__version__}"
    yield f"- Python {platform.python_version()} on {platform.platform()}"
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            yield f"- {library} {version(library)}"
    with suppress(KxenError):
        sandbox = SandboxLauncher(root).status()
        name = sandbox.mechanism.name if sandbox.mechanism else "none, so every command asks"
        if isinstance(sandbox.mechanism, WritesOnlyMechanism):
            name += f", so every command asks. {writes_only_in_words().rstrip('.。')}"
        yield f"- Sandbox: {name}. {sandbox.trouble}".rstrip()
    yield f"- Data folder: `{root.layout.root}`"
    yield f"- Log: `{log_path()}`"


def _data(root: DataRoot) -> Iterator[str]:
    with suppress(KxenError):
        catalog = root.sessions.catalog()
        yield f"- Sessions: {len(catalog.sessions)} listed, {len(catalog.damaged)} unreadable"
    with suppress(KxenError):
        totals = root.usage.totals()
        yield f"- Tokens: {totals.input} in, {totals.output} out, {totals.unmetered_calls} UNKNOWN"
    with suppress(KxenError):
        config = root.settings.config()
        yield f"- Roles set: {len(config.roles)}; custom endpoints: {len(config.custom_providers)}"
    with suppress(KxenError):
        yield f"- Saved accounts: {len(root.settings.accounts())}"


def _findings(root: DataRoot) -> Iterator[str]:
    for finding in root.findings():
        actions = ", ".join(remedy.name for remedy in finding.remedies)
        yield f"- **{finding.kind}** `{finding.subject}`: {finding.headline}. Actions: {actions}."
        if finding.kind is FindingKind.DAMAGED and finding.subject != finding.session_id:
            # A parser names the key that it stopped at, and a secret may have been pasted there.
            yield f"  Line: {finding.evidence.line or 'UNKNOWN'}."
        elif ".toml" not in finding.reason and "auth.json" not in finding.reason:
            yield from (f"\n      {line}" for line in finding.reason.splitlines())


def _recent_trouble() -> Iterator[str]:
    flush_log()
    yield from (f"    {line}" for line in logged_lines("WARNING", "ERROR")[-_LOG_LINES:])
