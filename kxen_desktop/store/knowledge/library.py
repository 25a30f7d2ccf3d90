"""The library finds the knowledge of a workspace and of the user, and only reads."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from kxen_desktop.disk.errors import describe
from kxen_desktop.disk.filesystem import Stamp
from kxen_desktop.disk.paths import display_path
from kxen_desktop.language import tr
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.private import PrivateState
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.base.text import plain_text, well_formed
from kxen_desktop.store.knowledge.concepts import (
    RULE_FILES,
    SKILL_FILE,
    Concept,
    Scope,
    parse_concept,
)
from kxen_desktop.store.settings.trust import Trust

MOST_FILE_BYTES = 256 * 1024
STAGING = ".kxen-move"
_MOST_BYTES, _DEEPEST, _MOST_ENTRIES = 2 * 2**20, 8, 20_000


@dataclass
class Shelf:
    concepts: list[Concept] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)  # With the reason.
    size: int = 0
    read: set[tuple[Scope, Path]] = field(default_factory=set)  # Links may lead to one file twice.

    def not_sent(self) -> dict[Path, str]:
        return self.skipped | {it.path: it.problem for it in self.concepts if it.problem}


def in_force_of(found: list[Concept]) -> list[Concept]:
    """Return the concepts in force. Of two with one id, the project's hides the user's."""
    first = {it.id: it for it in reversed(found) if it.enabled and not it.problem}
    return [it for it in found if first.get(it.id) is it]


class Library:
    def __init__(self, storage: Storage, private: PrivateState, trust: Trust) -> None:
        self._fs = storage.fs
        self._personal = storage.layout.personal
        self._private = private
        self._trust = trust
        self._parsed: dict[tuple[Scope, str, Path], tuple[Stamp, Concept]] = {}

    def root_of(self, scope: Scope, directory: str | None) -> Path:
        if scope == "personal":
            return self._fs.resolve(self._personal)  # People link it into their dotfiles.
        if directory is None:
            raise Invalid(tr("Choose a workspace first."))
        return self._folder(directory) / ".agents"

    def scan(self, directory: str | None) -> Shelf:
        """Return all knowledge, trusted or not. The project's comes first."""
        shelf = self.in_project(directory) if directory else Shelf()
        self._walk(shelf, "personal", self.root_of("personal", None), None)
        return shelf

    def in_project(self, directory: str) -> Shelf:
        shelf, root = Shelf(), self.root_of("project", directory)
        for name in RULE_FILES:
            shelf.concepts += self._root_rule(shelf, name, root.parent)
        if self._fs.resolve(root) != self.root_of("personal", None):
            self._walk(shelf, "project", root, root.parent)
        return shelf

    def usable(self, directory: str) -> Shelf:
        """Return the user's knowledge, and the workspace's if that is trusted."""
        return self.scan(directory if self._trust.covers(directory) else None)

    def in_force(self, directory: str) -> list[Concept]:
        """Return what may reach the model."""
        return in_force_of(self.usable(directory).concepts)

    def rules_above(self, directory: str, files: list[str]) -> Shelf:
        """Return the AGENTS.md of each subfolder that leads to one of `files`."""
        folders = {above for it in files for above in Path(it).parents if above.parts}
        top, shelf = self._folder(directory), Shelf()
        for folder in sorted(folders) if self._trust.covers(directory) else ():
            if (top / folder).is_relative_to(top) and not self._private.contains(top / folder, top):
                found = self._root_rule(shelf, (folder / RULE_FILES[0]).as_posix(), top)
                shelf.concepts += [it for it in found if it.enabled]
        return shelf

    def find(self, directory: str | None, scope: Scope, wanted: str) -> Concept | None:
        """Find a concept by its id, or else by a name that only one has."""
        here = [it for it in self.scan(directory).concepts if it.scope == scope]
        named = [it for it in here if it.id == wanted] or [it for it in here if it.name == wanted]
        return named[0] if len(named) == 1 else None

    def check_plain(self, root: Path, path: Path) -> None:
        """Raise unless `path` lies in `root`, with no link on the way and nothing private."""
        if not path.is_relative_to(root) or ".." in path.parts or self._fs.resolve(path) != path:
            raise Invalid(tr("{path} is a link, or lies behind one.", path=path))
        if self._private.contains(path, root.parent) or path.is_relative_to(root / "kxen"):
            raise Invalid(tr("{path} is part of Kxen's private data.", path=path))

    def behind_links(self, path: Path, workspace: Path | None) -> Path:
        """Return where a path leads. Raise if that is too far for knowledge."""
        real = self._fs.resolve(path)
        if real != path:
            if workspace and not real.is_relative_to(workspace):
                raise Invalid(tr("it is a link that leads out of the workspace"))
            is_private = ".git" in real.parts or self._private.contains(real, workspace)
            if is_private or holds_secrets(self._fs, real):
                raise Invalid(tr("it is a link to something private"))
        return real

    def _folder(self, directory: str) -> Path:
        return self._fs.resolve(Path(display_path(directory)))

    def _walk(self, shelf: Shelf, scope: Scope, root: Path, workspace: Path | None) -> None:
        is_private, waiting = self._private.predicate(workspace), [root]
        for _ in range(_MOST_ENTRIES):
            if not waiting:
                return
            path = waiting.pop()
            relative = path.relative_to(root)
            if is_private(path) or relative == Path("kxen") or path.name.endswith(STAGING):
                continue
            try:
                if (stamp := self._fs.stamp(path)) and stamp.is_folder:
                    if not self._may_read(shelf, scope, path, workspace):
                        continue
                    skill = [
                        *self._read(shelf, scope, relative.as_posix(), path / SKILL_FILE, workspace)
                    ]
                    if relative.parts and skill and skill[0].type in ("skill", "invalid"):
                        shelf.concepts += skill
                    elif len(relative.parts) <= _DEEPEST:
                        shelf.read.discard((scope, self._fs.resolve(path / SKILL_FILE)))
                        waiting += [path / it for it in reversed(self._fs.names(path))]
                    else:
                        raise Invalid(tr("it is more than 8 folders deep"))
                elif path.suffix == ".md":
                    concept_id = relative.as_posix()[:-3]
                    shelf.concepts += self._read(shelf, scope, concept_id, path, workspace)
            except Invalid as error:
                shelf.skipped[path] = str(error)
            except OSError as error:
                shelf.skipped[path] = describe(error)
        shelf.skipped[root] = tr("it holds too many files to look at them all")

    def _root_rule(self, shelf: Shelf, name: str, workspace: Path) -> Iterator[Concept]:
        for it in self._read(shelf, "project", name, workspace / name, workspace):
            body = it.text if it.problem else it.body  # It is a rule, whatever it starts with.
            yield replace(it, type="rule", always=True, body=body, problem="", is_root_rule=True)

    def _may_read(self, shelf: Shelf, scope: Scope, path: Path, workspace: Path | None) -> bool:
        """Return whether it is new to the shelf. Raise if it is a link that leads too far."""
        real = self.behind_links(path, workspace)
        is_new = (scope, real) not in shelf.read
        shelf.read.add((scope, real))
        return is_new

    def _read(
        self, shelf: Shelf, scope: Scope, concept_id: str, path: Path, workspace: Path | None
    ) -> Iterator[Concept]:
        try:
            stamp = self._fs.stamp(path)
            if stamp is None and self._fs.is_link(path):
                raise Invalid(tr("it is a link that leads nowhere"))
            if (
                stamp is None
                or stamp.is_folder
                or not self._may_read(shelf, scope, path, workspace)
            ):
                return
            if well_formed(concept_id) != concept_id:
                raise Invalid(tr("its name is not valid UTF-8"))
            if stamp.size > MOST_FILE_BYTES:
                raise Invalid(tr("it is larger than 256 KB"))
            if shelf.size + stamp.size > _MOST_BYTES:
                raise Invalid(tr("the files before it already hold 2 MB"))
            known = self._parsed.get(key := (scope, concept_id, path))
            if known is None or known[0] != stamp:
                # A pipe has no size either, and must not be opened.
                text = plain_text(self._fs.read(path)) if stamp.size else ""
                known = self._parsed[key] = stamp, parse_concept(scope, concept_id, path, text)
        except (Invalid, OSError) as error:
            shelf.skipped[path] = describe(error) if isinstance(error, OSError) else str(error)
            return
        shelf.size += stamp.size
        yield known[1]
