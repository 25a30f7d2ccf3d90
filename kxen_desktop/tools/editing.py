"""`edit`, `write` and `delete`. A file keeps its encoding, line ends and mode."""

import difflib
import re
from contextlib import suppress
from functools import partial
from uuid import uuid4

from pydantic import Field

from kxen_desktop.disk.durable import replace_file, sweep_temp_files
from kxen_desktop.disk.trees import make_ordinary_folders
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.layout import main_workspace, project_root
from kxen_desktop.store.base.text import SavedText
from kxen_desktop.store.settings.credentials import KEY_HIDDEN
from kxen_desktop.tools.interface import (
    Arguments,
    Effect,
    Question,
    Step,
    Tool,
    ToolContext,
    bounded,
)
from kxen_desktop.tools.reading import anchor_of, as_text, digest_of, lines_of, read_bytes

BACKUPS_KEPT = 50
_BACKUP = ".kxen-bak"
_NEW_FILE_MODE = 0o644
_LINE_END = re.compile(r"\r?\n")
_MOST_LINES_COMPARED = 4_000  # difflib takes quadratic time.


class AnchoredEdit(Arguments):
    anchor: str
    new_text: str = ""


class EditArguments(Arguments):
    path: str
    old_string: str | None = Field(None, description="The exact text to replace, without anchors")
    new_string: str = ""
    expected_replacements: int | None = Field(None, ge=1, description="1 unless given")
    edits: list[AnchoredEdit] | None = Field(
        None, description="Instead: whole lines, by their anchors"
    )


class WriteArguments(Arguments):
    path: str
    content: str


class DeleteArguments(Arguments):
    path: str


class _Target:
    """A file as it is now, which must be as the model last saw it."""

    def __init__(self, context: ToolContext, given: str, *, may_be_new: bool = False) -> None:
        self._setting = context
        self._fs = context.root.fs
        self._given = given
        self.path = context.workspace.resolve(given)
        self.name = context.workspace.name_of(self.path)
        self.stamp = self._fs.stamp(self.path)
        self.data = b"" if may_be_new and self.stamp is None else read_bytes(context, self.path)
        seen = context.seen.digest(self.name)
        if may_be_new and self.data and seen is None:
            raise Invalid(f"{self.name} exists. Read it before you replace it.")
        if self.stamp and seen not in (None, digest_of(self.data)):
            raise Invalid(f"{self.name} has changed since you read it. Read it again.")
        if self.stamp and not self.stamp.mode & 0o200:
            raise Invalid(f"{self.name} is read-only.")

    def text(self) -> SavedText:
        return as_text(self.name, self.data)

    def change_to(self, tool: str, text: str, report: str, *, with_diff: bool) -> Step:
        before = self.text()
        if text.count(KEY_HIDDEN) > before.text.count(KEY_HIDDEN):
            raise Invalid(f"{KEY_HIDDEN} stands for a secret. Use edit, and leave that line alone.")
        data, diff = before.saved(text), diff_of(before.text, text)

        def run() -> str:
            self.secure()
            make_ordinary_folders(self._fs, self.path.parent)
            sweep_temp_files(self._fs, self.path.parent, of=self.path.name)
            replace_file(
                self._fs, self.path, data, self.stamp.mode if self.stamp else _NEW_FILE_MODE
            )
            self.note(data)
            return (
                report.replace("{size}", str(len(data)), 1)
                + f"\n{bounded(diff, 6_000)}" * with_diff
            )

        return Step(run, self.question(tool, diff))

    def question(self, tool: str, diff: str) -> Question:
        return Question(
            Effect.EDIT, f"{tool} {self.name}", str(self._setting.workspace.folder), diff
        )

    def secure(self) -> None:
        """Check that it is still what the user approved a change to, and keep a copy."""
        moved = self._setting.workspace.resolve(self._given) != self.path
        now = read_bytes(self._setting, self.path) if self._fs.stamp(self.path) else None
        if moved or now != (self.data if self.stamp else None):
            raise Invalid(f"{self.name} changed while this waited for approval. Read it again.")
        self._setting.root.checkpoints.keep_before_change(
            self._setting.workspace.directory, self.name
        )
        if self.stamp:
            self._back_up()

    def note(self, data: bytes | None) -> None:
        digest = None if data is None else digest_of(data)
        self._setting.seen.note(self.name, digest)

    def _back_up(self) -> None:
        folder = project_root(main_workspace(self._setting.workspace.folder)) / "backups"
        if self._fs.resolve(folder) != folder:
            raise Invalid(f"No backup can be kept, because {folder} leads through a link.")
        name = f"{now_ms()}-{uuid4().hex[:4]}-{self.path.name[-40:]}{_BACKUP}"
        self._setting.root.storage.save(folder / name, self.data)
        with suppress(OSError):
            ours = [
                it for it in self._fs.names(folder) if it.endswith(_BACKUP) and it[:13].isdigit()
            ]
            for old in ours[:-BACKUPS_KEPT]:
                self._fs.unlink(folder / old)


def diff_of(before: str, after: str) -> str:
    old, new = ([line.rstrip("\r\n") for line in lines_of(text)] for text in (before, after))
    same = 0
    if len(old) + len(new) > _MOST_LINES_COMPARED:  # Compare only where they differ.
        same = max(
            next(
                (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b),
                min(len(old), len(new)),
            )
            - 3,
            0,
        )
        while min(len(old), len(new)) > same + 6 and old[-4:] == new[-4:]:
            del old[-1], new[-1]
    if len(old) + len(new) - 2 * same > _MOST_LINES_COMPARED:
        return "\n".join(
            [
                f"@@ from line {same + 1} @@",
                *(f"-{it}" for it in old[same:]),
                *(f"+{it}" for it in new[same:]),
            ]
        )
    lines = list(difflib.unified_diff(old[same:], new[same:], lineterm=""))[2:]
    moved_down = partial(re.sub, r"(?<=[-+])\d+", lambda number: str(int(number[0]) + same))
    return "\n".join(moved_down(line) if line.startswith("@@") else line for line in lines)


def _in_style_of(sample: str, text: str) -> str:
    if "\n" not in sample:
        return text
    return _LINE_END.sub("\r\n" if sample.count("\r\n") * 2 > sample.count("\n") else "\n", text)


def _edit(arguments: EditArguments, context: ToolContext) -> Step:
    target = _Target(context, arguments.path)
    before = target.text().text
    if arguments.edits:
        after, count = _by_anchors(before, arguments.edits), len(arguments.edits)
    else:
        after, count = _by_match(before, arguments), arguments.expected_replacements or 1
    if after == before:
        raise Invalid("That would change nothing.")
    return target.change_to(
        "edit", after, f"{count} edit(s) applied to {arguments.path}", with_diff=True
    )


def _by_match(text: str, arguments: EditArguments) -> str:
    if not arguments.old_string:
        raise Invalid("Give old_string, or edits. To make a new file, use write.")
    pattern = r"\r?\n".join(map(re.escape, _LINE_END.split(arguments.old_string)))
    after, found = re.subn(
        pattern,
        lambda it: _in_style_of(it[0] if "\n" in it[0] else text, arguments.new_string),
        text,
    )
    if found != (expected := arguments.expected_replacements or 1):
        advice = (
            "Add lines around it, or set expected_replacements." if found else "Copy it exactly."
        )
        raise Invalid(f"old_string was found {found} times, not {expected}. {advice}")
    return after


def _by_anchors(text: str, edits: list[AnchoredEdit]) -> str:
    lines = lines_of(text)
    rows = {anchor_of(number, line): number - 1 for number, line in enumerate(lines, start=1)}
    for edit in edits:
        if (row := rows.pop(edit.anchor.strip(), None)) is None:
            raise Invalid(
                f"No line has the anchor {edit.anchor}, or it is used twice. Read the file again."
            )
        end = lines[row][len(lines[row].rstrip("\r\n")) :]
        lines[row] = _in_style_of(text, edit.new_text.removesuffix("\n")) + end
    return "".join(lines)


def _write(arguments: WriteArguments, context: ToolContext) -> Step:
    target = _Target(context, arguments.path, may_be_new=True)
    text = _in_style_of(target.text().text, arguments.content)
    return target.change_to("write", text, "wrote {size} bytes", with_diff=False)


def _delete(arguments: DeleteArguments, context: ToolContext) -> Step:
    if context.root.fs.is_link(context.workspace.folder / arguments.path):
        raise Invalid(f"{arguments.path} is a link. Remove it with a command.")
    target, diff = _Target(context, arguments.path), "(not text)"
    with suppress(Invalid):
        diff = diff_of(target.text().text, "")

    def run() -> str:
        target.secure()
        context.root.fs.trash(target.path)
        target.note(None)
        return "moved to Trash"

    return Step(run, target.question("delete", diff))


TOOLS = (
    Tool(
        "edit",
        "Change part of a text file. old_string must occur exactly once, "
        "unless expected_replacements says otherwise.",
        EditArguments,
        _edit,
        "path",
        Effect.EDIT,
    ),
    Tool(
        "write",
        "Make a file, with its folders, or replace all of one.",
        WriteArguments,
        _write,
        "path",
        Effect.EDIT,
    ),
    Tool(
        "delete",
        "Move one file to the system trash.",
        DeleteArguments,
        _delete,
        "path",
        Effect.EDIT,
    ),
)
