"""Some calls need a person's answer, whatever the mode and the rules allow."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kxen_desktop.language import tr
from kxen_desktop.store.base.secret_files import holds_secrets, is_secret_name
from kxen_desktop.tools.acted_on import WORD, is_acted_on, named_by_settings
from kxen_desktop.tools.interface import Effect, Question, ToolContext


def question_to_read(context: ToolContext, given: str) -> Question | None:
    workspace = context.workspace
    name = workspace.name_of(workspace.resolve(given))
    if not holds_secrets(context.root.fs, workspace.folder / given):
        return None
    caution = tr("Such a file usually holds secrets. What is read goes to the model's provider.")
    return Question(Effect.READ_SECRET, f"read {name}", str(workspace.folder), caution=caution)


def secret_files_named_in(context: ToolContext, command: str, folder: Path) -> list[Path]:
    """A word such as `process.env` counts only if there is such a file."""
    words = filter(is_secret_name, dict.fromkeys(WORD.findall(command)))
    paths = (folder / os.path.expanduser(it) for it in words)  # noqa: PTH111 (it never raises)
    return [context.root.fs.resolve(it) for it in paths if holds_secrets(context.root.fs, it)]


def caution_to_run(secret_files: list[Path]) -> str:
    names = ", ".join(it.name for it in secret_files)
    return names and tr("It names {file}, which usually holds secrets.", file=names)


def caution_to_change(context: ToolContext, given: str) -> str:
    fs, workspace = context.root.fs, context.workspace
    path = workspace.resolve(given)
    as_given = Path(os.path.normpath(workspace.folder / given))
    names = [
        workspace.name_of(it) for it in (path, as_given) if it.is_relative_to(workspace.folder)
    ]
    if any(map(is_acted_on, names)) or any(
        path.is_relative_to(real)
        for it in _run_by_others(context, path)
        if not workspace.folder.is_relative_to(real := fs.resolve(it))
    ):
        return tr("Git, a shell, an editor or an agent may act on this file without asking you.")
    return ""


def _run_by_others(context: ToolContext, path: Path) -> Iterator[Path]:
    """Yield what is acted on under any name: through a link, or because a setting names it."""
    folder = context.workspace.folder
    with suppress(OSError):
        yield from (folder / it for it in context.root.fs.names(folder) if is_acted_on(it))
    yield from named_by_settings(context.root, context.workspace, path)
