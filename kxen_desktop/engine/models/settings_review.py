"""This module names the mistakes in the settings files before anything is spent.

It names them where the user works.
"""

import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kxen_desktop.engine.events import TurnNote
from kxen_desktop.language import tr
from kxen_desktop.providers.builtin import BUILTIN_PROVIDERS
from kxen_desktop.store.base.document import Document
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, kxens_objections
from kxen_desktop.store.settings.mistakes import Mistake, mistakes_in, no_effect, unknown_keys_of


class SettingsReview:
    def __init__(self, root: DataRoot) -> None:
        self._root, self._settings = root, root.settings
        self._guard = threading.Lock()
        self._told: set[tuple[str, str]] = set()

    def tell(self, scope: str, directory: str | None) -> None:
        """Tell of each mistake once in a session.

        The mistakes share a note, so none hides another.
        """
        texts = dict.fromkeys(it.text for it in self._mistakes(directory) if not it.stops_calls)
        with self._guard:
            new = [it for it in texts if (scope, it) not in self._told]
            self._told.update((scope, it) for it in new)
        if new:
            self._root.feed.publish(TurnNote(scope, "\n".join(new)))

    def check_budgets(self, directory: str | None, provider: str) -> None:
        """Raise if a budget was meant for this call, but is not in force. No fallback is asked."""
        for mistake in self._in_config(directory):
            if mistake.stops_calls and mistake.provider in (None, provider):
                raise Invalid(mistake.text)

    def _mistakes(self, directory: str | None) -> list[Mistake]:
        found = list(self._in_other_files())
        with suppress(Damaged):  # The call fails with it.
            found += self._in_config(directory)
            found += map(Mistake, self._between_files(directory))
        return found

    def _in_config(self, directory: str | None) -> list[Mistake]:
        added = self._settings.endpoints()
        providers = [*(it.id for it in BUILTIN_PROVIDERS), *(CUSTOM_PREFIX + it for it in added)]
        return mistakes_in(self._settings.config(directory), providers)

    def _in_other_files(self) -> Iterator[Mistake]:
        root, settings = self._root, self._settings
        files: list[Document[Any]] = [root.preferences, root.options.default, settings.network]
        files += [settings.own_providers, settings.listed_models, settings.trust]
        for file in files:
            try:
                content = file.read()
            except Damaged as damage:
                yield Mistake(str(damage))
            else:
                if isinstance(content, Record) and (keys := unknown_keys_of(content)):
                    yield no_effect(file.path.name, ", ".join(keys))
        for name, endpoint in settings.own_providers.read_or_empty().providers.items():
            if keys := unknown_keys_of(endpoint):
                yield no_effect("providers.json", ", ".join(f"{name}.{it}" for it in keys))

    def _between_files(self, directory: str | None) -> Iterator[str]:
        settings = self._settings
        for objection in kxens_objections(settings.config_file.read().table):
            yield tr("kxen will not start with this config.toml: {cause}", cause=objection)
        accounts, builtin = settings.accounts(), {it.id for it in BUILTIN_PROVIDERS}
        for name in (settings.endpoints().keys() & accounts.keys()) - builtin:
            if CUSTOM_PREFIX + name not in accounts:
                yield tr(
                    "In auth.json, the key of “{name}” belongs under “custom:{name}”.", name=name
                )
        if directory and not settings.trust.covers(directory):
            path = settings.trust.project_config(directory).path
            with suppress(OSError):
                if self._root.fs.stamp(path):
                    yield tr("{path} has no effect until you trust its workspace.", path=path)
