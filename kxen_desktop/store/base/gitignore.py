"""Keep private folders out of git, changing nothing else in the ignore file."""

import codecs
from dataclasses import dataclass
from pathlib import Path

from kxen_desktop.disk.durable import sweep_temp_files
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.filesystem import PRIVATE_FILE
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
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import encoding_of


@dataclass(frozen=True)
class IgnoreRule:
    line: bytes
    older_spellings: tuple[bytes, ...]


USER_RULE = IgnoreRule(b"/kxen/", (b"kxen/",))
PROJECT_RULE = IgnoreRule(b"/.agents/kxen/", (b".agents/kxen/", b".kxen/", b"/.kxen/"))


def with_rule(content: bytes, rule: IgnoreRule) -> bytes:
    """`content` holding the rule once. Works on bytes, as git does, so any code page is kept."""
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
    """An ignore file that cannot be kept up is a finding, and stops nothing."""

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

    def recover(self) -> None:
        # A custom root may lie anywhere, so its parent is not ours to write in.
        if self._storage.layout.is_default:
            self.ensure(self._storage.layout.root.parent / ".gitignore", USER_RULE)

    def findings(self) -> list[Finding]:
        return list(self._failures.values())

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
