"""This module suggests the workspace's files that a draft seems to be about."""

import re
import time
from contextlib import suppress
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.knowledge.embeddings import Embeddings, fused
from kxen_desktop.engine.knowledge.file_names import FileNames
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.secret_files import holds_secrets
from kxen_desktop.store.base.text import encoding_of, well_formed
from kxen_desktop.store.knowledge.ranking import terms_in
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.tools.listing import list_files
from kxen_desktop.tools.workspace import Workspace

MOST_SUGGESTIONS = 4
MOST_EMBEDDED, SUMMARY_CHARACTERS = 200, 300
_MOST_FILES, _LISTING_SECONDS, _DRAFT_CHARACTERS = 20_000, 60, 2_000
_SENSITIVE = re.compile(
    r"(^|/)\.|secret|credential|passw|token|(^|/)id_|\.(pem|key|p12|pfx|env|tfvars|lock)$",
    re.IGNORECASE,
)


@frozen
class _Files:
    directory: str
    listed_at: float
    paths: list[str]
    names: FileNames


class Suggester:
    def __init__(self, root: DataRoot, embeddings: Embeddings) -> None:
        self._root = root
        self._embeddings = embeddings
        self._files: _Files | None = None

    def suggest(
        self, session: SessionMeta, draft: str, cancel: CancelToken | None = None
    ) -> list[str]:
        """Suggest files by their names.

        With `cancel`, also suggest by meaning if that is on, which is a paid call.
        """
        draft = well_formed(draft.strip()[-_DRAFT_CHARACTERS:])
        if not (terms_in(draft) and self._root.settings.config().composer_suggestions.enabled):
            return []
        files = self._listed(session.directory)
        scores = files.names.scores(draft)
        near = self._nearness(session, draft, files, cancel) if cancel else {}
        best = fused(scores, [near.get(it) for it in files.paths])
        return [files.paths[at] for at in best[:MOST_SUGGESTIONS]]

    def _listed(self, directory: str) -> _Files:
        known = self._files
        if (
            known
            and known.directory == directory
            and time.monotonic() - known.listed_at < _LISTING_SECONDS
        ):
            return known
        paths = list_files(
            self._root,
            Path(display_path(directory)),
            _MOST_FILES,
            self._root.storage.bulk_gate.step,
        ).paths
        paths = [it for it in paths if not it.endswith("/")]
        files = _Files(directory, time.monotonic(), paths, FileNames())
        for path in paths:
            self._root.storage.bulk_gate.step()
            files.names.add(path)
        self._files = files
        return files

    def _nearness(
        self, session: SessionMeta, draft: str, files: _Files, cancel: CancelToken
    ) -> dict[str, float]:
        space = self._embeddings.of_files(session.directory, session.id)
        if space is None or not self._root.settings.trust.covers(session.directory):
            return {}
        workspace, texts = Workspace(self._root, session.directory), dict[str, str]()
        for path in files.paths:
            if len(texts) < MOST_EMBEDDED and (summary := self._summary(workspace, path)):
                texts[f"{path}\n{summary}".encode()[:1200].decode(errors="ignore")] = path
        if texts:
            self._embeddings.fill(space, [draft, *texts], cancel)
        with suppress(KxenError):
            return {texts[text]: it for text, it in space.nearness([draft], list(texts)).items()}
        return {}

    def _summary(self, workspace: Workspace, name: str) -> str:
        with suppress(KxenError, OSError):
            path = workspace.resolve(name)
            stamp = self._root.fs.stamp(path)
            is_sensitive = _SENSITIVE.search(name) or _SENSITIVE.search(workspace.name_of(path))
            if stamp and stamp.size and not (is_sensitive or holds_secrets(self._root.fs, path)):
                with self._root.fs.open(path) as file:
                    start = file.read(SUMMARY_CHARACTERS * 4)
                text = self._root.settings.credentials.redact(
                    start.decode(encoding_of(start), "replace")
                )
                return "" if "\0" in text else " ".join(text.split())[:SUMMARY_CHARACTERS]
        return ""
