"""The tools `edit`, `write` and `delete` change files.

A file keeps its encoding, line ends and mode.
"""

import re
from contextlib import suppress
from uuid import uuid4

from pydantic import Field

from kxen_desktop.disk.durable import overwrite_file, replace_file, sweep_temp_files
from kxen_desktop.disk.trees import make_ordinary_folders, new_file_mode
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.settings.credentials import KEY_HIDDEN
from kxen_desktop.tools.cautions import caution_to_change
from kxen_desktop.tools.diffs import diff_of
from kxen_desktop.tools.file_text import (
    LONGEST_LINE,
    FileText,
    anchor_of,
    digest_of,
    lines_of,
    read_bytes,
)
from kxen_desktop.tools.interface import (
    Arguments,
    Effect,
    Question,
    Step,
    Tool,
    ToolContext,
    bounded,
)
from kxen_desktop.tools.lsp.report import FileCheck

BACKUPS_KEPT = 50
_BACKUP = ".kxen-bak"
_LINE_END = re.compile(r"\r?\n")


class AnchoredEdit(Arguments):
    anchor: str
    new_text: str


class EditArguments(Arguments):
    path: str
    old_string: str | None = Field(None, description="The exact text to replace, without anchors")
    new_string: str | None = Field(None, description="Required with old_string; empty to delete")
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
    """A _Target is a file as it is now, which must be as the model last saw it."""

    def __init__(self, context: ToolContext, given: str, *, may_be_new: bool = False) -> None:
        self._context = context
        self._fs = context.root.fs
        self._given, self._as_given = given, context.workspace.folder / given
        self.path = context.workspace.resolve(given)
        self.name = context.workspace.name_of(self.path)
        self.stamp = self._fs.stamp(self.path)
        self.data = b"" if may_be_new and self.stamp is None else read_bytes(context, self.path)
        seen = context.seen.digest(self.name)
        if self.stamp and seen not in (None, digest_of(self.data)):
            raise Invalid(f"{self.name} has changed since you read it. Read it again.")
        self._is_all_seen = not self.data or context.seen.has_seen_all(self.name)
        if may_be_new and not self._is_all_seen:
            raise Invalid(
                f"{self.name} exists, and you have not seen all of it. "
                "Read the rest before you replace it, or use edit."
            )
        if self.stamp and not self.stamp.mode & 0o200:
            raise Invalid(f"{self.name} is read-only.")

    def text(self) -> FileText:
        return FileText.of(self.name, self.data)

    def change_to(self, tool: str, text: str, report: str, *, with_diff: bool) -> Step:
        before = self.text()
        if text.count(KEY_HIDDEN) > before.text.count(KEY_HIDDEN):
            raise Invalid(f"{KEY_HIDDEN} stands for a secret. Use edit, and leave that line alone.")
        data, diff = before.saved(text), well_formed(diff_of(before.text, text))
        is_secret = holds_secrets(self._fs, self._as_given)

        def run() -> str:
            self.secure()
            self._write(data)
            self.note(data)
            lines = [report.replace("{size}", str(len(data)), 1)]
            if not is_secret:  # An error may quote its line, as the diff does.
                lines += [bounded(diff, 6_000) * with_diff, self._errors(before.text, text)]
            return "\n".join(filter(None, lines))

        return Step(run, self.question(tool, diff))

    def _errors(self, before: str, after: str) -> str:
        context, check = (
            self._context,
            FileCheck(self.name, well_formed(before), well_formed(after)),
        )
        servers = context.language_servers
        return servers.report(context.workspace, check, context.cancel) if servers else ""

    def question(self, tool: str, diff: str) -> Question:
        folder, caution = (
            self._context.workspace.folder,
            caution_to_change(self._context, self._given),
        )
        return Question(Effect.EDIT, f"{tool} {self.name}", str(folder), diff, caution=caution)

    def secure(self) -> None:
        """Check that it is still what the user approved a change to, and keep a copy."""
        moved = self._context.workspace.resolve(self._given) != self.path
        now = read_bytes(self._context, self.path) if self._fs.stamp(self.path) else None
        if moved or now != (self.data if self.stamp else None):
            raise Invalid(f"{self.name} changed while this waited for approval. Read it again.")
        self._context.root.checkpoints.keep_before_change(
            self._context.workspace.directory, self.name
        )
        self._context.root.authors.note_named(self._context.session_id, self.name)
        if self.stamp:
            self._back_up()

    def note(self, data: bytes | None) -> None:
        digest = None if data is None else digest_of(data)
        self._context.seen.note(self.name, digest, seen_all=self._is_all_seen)

    def _write(self, data: bytes) -> None:
        if self.stamp and self.stamp.links > 1:
            overwrite_file(self._fs, self.path, data)
            return
        make_ordinary_folders(self._fs, self.path.parent)
        sweep_temp_files(self._fs, self.path.parent, of=self.path.name)
        replace_file(self._fs, self.path, data, self.stamp.mode if self.stamp else new_file_mode())

    def _back_up(self) -> None:
        folder = self._context.workspace.own_folder() / "backups"
        if self._fs.resolve(folder) != folder:
            raise Invalid(f"No backup can be kept, because {folder} leads through a link.")
        name = f"{now_ms()}-{uuid4().hex[:4]}-{self.path.name[-40:]}{_BACKUP}"
        if not self._fs.stamp(ignore := folder / ".gitignore"):  # It may become a repository later.
            self._context.root.storage.save(ignore, b"*\n")
        self._context.root.storage.save(folder / name, self.data)
        with suppress(OSError):
            ours = [
                it for it in self._fs.names(folder) if it.endswith(_BACKUP) and it[:13].isdigit()
            ]
            for old in ours[:-BACKUPS_KEPT]:
                self._fs.unlink(folder / old)


def _in_style_of(sample: str, text: str) -> str:
    if "\n" not in sample:
        return text
    return _LINE_END.sub("\r\n" if sample.count("\r\n") * 2 > sample.count("\n") else "\n", text)


def _edit(arguments: EditArguments, context: ToolContext) -> Step:
    target = _Target(context, arguments.path)
    before = target.text().text
    if arguments.edits and (arguments.old_string or arguments.new_string):
        raise Invalid("Give either old_string and new_string, or edits.")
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
    if (new := arguments.new_string) is None:
        raise Invalid('new_string is missing, so nothing was changed. To delete text, give "".')
    pattern = r"\r?\n".join(map(re.escape, _LINE_END.split(arguments.old_string)))
    after, found = re.subn(
        pattern,
        lambda it: _in_style_of(it[0] if "\n" in it[0] else text, well_formed(new)),
        text,
    )
    if found == 1 and (first := re.search(pattern, text)):
        found += bool(re.compile(pattern).search(text, first.start() + 1))  # It overlaps itself.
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
        if len(lines[row].rstrip("\r\n")) > LONGEST_LINE:
            raise Invalid(f"You have not seen all of line {row + 1}. Use old_string.")
        end = lines[row][len(lines[row].rstrip("\r\n")) :]
        lines[row] = _in_style_of(text, well_formed(edit.new_text).removesuffix("\n")) + end
    return "".join(lines)


def _write(arguments: WriteArguments, context: ToolContext) -> Step:
    target = _Target(context, arguments.path, may_be_new=True)
    text = _in_style_of(target.text().text, well_formed(arguments.content))
    return target.change_to("write", text, "wrote {size} bytes", with_diff=False)


def _delete(arguments: DeleteArguments, context: ToolContext) -> Step:
    if context.root.fs.is_link(context.workspace.folder / arguments.path):
        raise Invalid(f"{arguments.path} is a link. Remove it with a command.")
    target, diff = _Target(context, arguments.path), "(not text)"
    with suppress(Invalid):
        diff = well_formed(diff_of(target.text().text, ""))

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
        ignores=("mode",),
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
