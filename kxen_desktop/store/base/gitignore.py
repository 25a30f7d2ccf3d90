"""This module keeps private folders out of git. It changes nothing else in the ignore file."""

import codecs
import os
import re
from pathlib import Path

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import PRIVATE_FILE
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.findings import (
    Finding,
    FindingKind,
    Remedy,
    Resolved,
    Store,
    TroubleChanged,
)
from kxen_desktop.store.base.layout import project_root
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import encoding_of


@frozen
class IgnoreRule:
    line: bytes
    older_spellings: tuple[bytes, ...]


USER_RULE = IgnoreRule(b"/kxen/", (b"kxen/",))
PROJECT_RULE = IgnoreRule(b"/.agents/kxen/", (b".agents/kxen/", b".kxen/", b"/.kxen/"))
_ALL_IN_IT = IgnoreRule(b"*", ())


def pattern_for(name: str) -> str:
    """Return the line of an ignore file that matches this path from the file's folder."""
    return "/" + re.sub(r"[\r\n]", "?", re.sub(r"([][*?\\ ])", r"\\\1", name))


def with_rule(content: bytes, rule: IgnoreRule) -> bytes:
    """Return `content` holding the rule once.

    This works on bytes, as git does, so any code page is kept.
    """
    if encoding_of(content).startswith("utf-16"):
        raise Invalid(tr("it is saved as UTF-16, which git cannot read; save it as UTF-8"))
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    kept: list[bytes] = []
    found = False
    for line in content.removeprefix(mark).splitlines(keepends=True):
        if line.strip() not in (rule.line, *rule.older_spellings):
            kept.append(line)
        elif not found:
            kept.append(rule.line + line[len(line.rstrip(b"\r\n")) :])
            found = True
    if not found:
        if kept and not kept[-1].endswith(b"\n"):
            kept.append(line_end)
        kept.append(rule.line + line_end)
    return mark + b"".join(kept)


class IgnoreFiles(Store):
    """This store keeps up the ignore files.

    One that cannot be kept up is a finding, and stops nothing.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._failures: dict[Path, Finding] = {}

    def ensure(self, path: Path, rule: IgnoreRule) -> None:
        try:
            self._write(path, rule)
        except (KxenError, OSError) as error:
            reason = tr(
                "Add the line {line} to {path}, so that git leaves your private data alone. "
                "Kxen Desktop could not: {error}",
                line=rule.line.decode(),
                path=path,
                error=error,
            )
            self._failures[path] = self._storage.finding(
                FindingKind.EXPOSED,
                path,
                reason,
                Remedy("retry", tr("Try Again"), lambda: self._retry(path, rule)),
                headline=tr("git could pick up private data"),
            )
            self._storage.feed.publish(TroubleChanged())
        else:
            if self._failures.pop(path, None):
                self._storage.feed.publish(TroubleChanged())

    def hide_project_root(self, workspace: Path) -> None:
        """git does not follow links, so the folder is also ignored where it really lies."""
        if self._is_in_repository(named := project_root(workspace)):
            self.ensure(workspace / ".gitignore", PROJECT_RULE)
        real = self._storage.fs.resolve(named)
        if real in (named, workspace) or not self._is_in_repository(real):
            return
        if real.is_relative_to(workspace):
            line = os.fsencode(pattern_for(f"{real.relative_to(workspace).as_posix()}/"))
            self.ensure(workspace / ".gitignore", IgnoreRule(line, ()))
        elif real.name == named.name:  # A project's link must not make us hide any other folder.
            self.ensure(real / ".gitignore", _ALL_IN_IT)

    def recover(self) -> None:
        layout = self._storage.layout
        real = self._storage.fs.resolve(layout.root)
        if layout.is_default:
            self.ensure(layout.root.parent / ".gitignore", USER_RULE)
        # Any other place may be anywhere, so its parent is not ours to write in.
        is_hidden = layout.is_default and not self._storage.fs.is_link(layout.root)
        if not is_hidden and self._is_in_repository(real):
            self.ensure(real / ".gitignore", _ALL_IN_IT)

    def findings(self) -> list[Finding]:
        return list(self._failures.values())

    def _is_in_repository(self, folder: Path) -> bool:
        return any(self._storage.fs.stamp(above / ".git") for above in folder.parents)

    def _retry(self, path: Path, rule: IgnoreRule) -> Resolved:
        self.ensure(path, rule)
        if failure := self._failures.get(path):
            raise Invalid(failure.reason)
        return Resolved(tr("{path} has the rule now.", path=path))

    def _write(self, path: Path, rule: IgnoreRule) -> None:
        fs = self._storage.fs
        if fs.is_link(path):
            raise Invalid(tr("it is a symbolic link"))
        sweep_temp_files(fs, path.parent, of=path.name)
        stamp = fs.stamp(path)
        before = fs.read(path) if stamp else b""
        after = with_rule(before, rule)
        if after != before:
            self._storage.save(path, after, stamp.mode if stamp else PRIVATE_FILE)
