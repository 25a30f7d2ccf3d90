"""This module imports API keys that are elsewhere on this computer.

None is read before the user has said yes.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path

from kxen_desktop.disk.errors import describe
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.providers.loose_json import pick, pick_text
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_value
from kxen_desktop.store.base.text import decode_text
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.settings.credentials import KEY_VARIABLES, accounts_of, with_key

# The tool, its file, the provider, and the field that holds a key if the tool ever keeps one.
_FILES = (
    ("Codex", ".codex/auth.json", "openai", "OPENAI_API_KEY"),
    ("Claude Code", ".claude/.credentials.json", "anthropic", None),
    ("Grok", ".grok/auth.json", "xai", None),
    ("Kimi Code", ".kimi-code/credentials/kimi-code.json", "kimi-for-coding", None),
)


class ConsentAnswer(Enum):
    NONE = auto()
    YES = auto()
    NO = auto()


@frozen
class Source:
    id: str  # Our own: kxen's four would let kxen import more than was agreed.
    provider: str
    place: str  # A variable's name, or a file under the home folder.
    tool: str = ""  # Empty for a variable.
    field: str | None = None
    answer: ConsentAnswer = ConsentAnswer.NONE

    @property
    def is_only_a_login(self) -> bool:
        return bool(self.tool) and self.field is None

    @property
    def account(self) -> str:
        """Return this source's own account.

        With it, importing replaces no key and revoking removes only this one.
        """
        return f"from-{self.tool.lower().replace(' ', '-') or 'environment'}"


class Consent:
    def __init__(self, root: DataRoot) -> None:
        self._fs = root.fs
        self._settings = root.settings

    def sources(self) -> list[Source]:
        """Return the sources that exist or were agreed to.

        This looks at names only, and opens nothing.
        """
        agreed = self._settings.consents.read_or_empty()
        refused = self._settings.refusals.read_or_empty().credential_sources
        found = []
        for source, exists in self._known():
            answer = (
                ConsentAnswer.YES
                if source.id in agreed
                else ConsentAnswer.NO
                if source.id in refused
                else ConsentAnswer.NONE
            )
            if exists or answer is ConsentAnswer.YES:
                found.append(replace(source, answer=answer))
        return found

    def agree(self, source: Source) -> None:
        """Record the yes, then copy the key. With no key there, the yes is taken back."""
        settings = self._settings
        settings.consents.update(lambda ids: ids if source.id in ids else [*ids, source.id])
        try:
            key = self._read(source)
        except Invalid:
            settings.consents.update(lambda ids: [it for it in ids if it != source.id])
            raise
        before = accounts_of(settings.accounts(), source.provider).get(source.account)
        settings.set_api_key(source.provider, source.account, with_key(before, key))

    def refuse(self, source: Source) -> None:
        """Refuse a source. This also revokes a yes, and removes the key that was copied."""
        settings = self._settings
        if source.id in settings.consents.read_or_empty():
            settings.remove_api_key(source.provider, source.account)
            settings.consents.update(lambda ids: [it for it in ids if it != source.id])
        refused = settings.refusals.read().credential_sources
        settings.refusals.set(credential_sources=list(dict.fromkeys([*refused, source.id])))

    def release(self, provider: str, account: str | None) -> None:
        """Forget the consent for a copy that was replaced or removed, as none is left to revoke."""
        ids = {it.id for it, _ in self._known() if (it.provider, it.account) == (provider, account)}
        if ids:
            self._settings.consents.update(lambda agreed: [it for it in agreed if it not in ids])

    def _known(self) -> Iterator[tuple[Source, bool]]:
        names = set(os.environ)
        for name, provider in KEY_VARIABLES.items():
            yield Source(f"env:{name}", provider, name), name in names
        for tool, file, provider, field in _FILES:
            stamp = None
            with suppress(OSError):
                stamp = self._fs.stamp(Path.home() / file)
            yield Source(f"file:~/{file}", provider, f"~/{file}", tool, field), stamp is not None

    def _read(self, source: Source) -> str:
        content = None
        if source.tool and source.field:
            try:
                content = parse_value(
                    decode_text(self._fs.read(Path(source.place).expanduser())).encode()
                )
            except (OSError, Invalid) as error:
                cause = describe(error) if isinstance(error, OSError) else error
                raise Invalid(
                    tr("{place} cannot be read: {cause}.", place=source.place, cause=cause)
                ) from None
        key = (
            pick_text(content, source.field or "")
            if source.tool
            else os.environ.get(source.place, "")
        )
        if (
            source.is_only_a_login
            or key.startswith("sk-ant-oat")
            or (not key and pick(content, "tokens"))
        ):
            raise Invalid(
                tr(
                    "{place} holds a subscription login. It is meant for that tool alone and "
                    "cannot be used here. Make an API key with the provider instead.",
                    place=source.place,
                )
            )
        if not key.strip():
            raise Invalid(tr("{place} holds no API key.", place=source.place))
        return key.strip()
