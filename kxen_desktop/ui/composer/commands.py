"""A message may be `/name` for a command, a skill or an MCP prompt, or `# text` for a note."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from kxen_desktop.engine.knowledge.invocation import offered
from kxen_desktop.engine.workspace.mcp_library import OfferedPrompt, offered_prompts
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.feed import Change
from kxen_desktop.store.hosting.places import AgentCommand
from kxen_desktop.store.knowledge.concepts import Concept, Scope
from kxen_desktop.store.sessions.prompt import COMPACT_COMMAND
from kxen_desktop.tools.mcp.status import ServersChanged
from kxen_desktop.ui import display
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.tasks import CoalescedRead

# One line, and neither a Markdown subheading, an issue's number nor a shebang.
NOTE = re.compile(r"#(?![#!\d])[ \t]*(\S[^\n]*)")
_COMMAND = re.compile(r"/([\w:-][\w:.-]*)(?:\s+(.*))?", re.DOTALL)  # A path has a second slash.


class BuiltInCommand(NamedTuple):
    about: str
    icon: str
    run: Callable[[str], object]  # It is given the words after the name.
    is_usable: Callable[[], bool]
    takes_words: bool = False


class Offer(NamedTuple):
    inserted: str
    name: str
    aside: str
    icon: str


class _Invocables(NamedTuple):
    directory: str | None
    concepts: dict[str, Concept]
    prompts: list[OfferedPrompt]
    is_trusted: bool


class SlashCommands(QObject):
    loaded = Signal()
    note_saved = Signal()

    def __init__(self, context: AppContext, parent: QObject) -> None:
        super().__init__(parent)
        self.is_busy = False  # A second Enter must not send a note or a command as a message.
        self._context = context
        self.directory: str | None = None
        self.of_agent: list[AgentCommand] | None = None  # It is None unless an agent answers.
        self.built_in: dict[str, BuiltInCommand] = {}
        self._known: dict[str, Concept] = {}
        self._prompts: dict[str, OfferedPrompt] = {}
        self._is_trusted = False
        self._may_wake = False
        self._read = CoalescedRead(context.tasks, self, self._prepare_read, self._take)
        context.changed.connect(self._follow)

    def set_directory(self, directory: str | None) -> None:
        if directory != self.directory:
            self.directory, self._known, self._is_trusted = directory, {}, False
            self._prompts = {}
            if self._context.engine.mcp.any_started:
                self._read.request()

    def refresh(self, typed: str) -> None:
        self._may_wake = typed.startswith("/")
        self._read.request()

    def server_prompt(self, text: str) -> OfferedPrompt | None:
        return self._prompts.get(next(iter(text.split(maxsplit=1)), ""))

    def offers(self, typed: str) -> list[Offer]:
        """Return the offers for what is typed. For a note, `inserted` is its scope."""
        if typed.startswith("#"):
            project = Offer(
                "project",
                self.tr("Save as a note of this project"),
                "" if self._is_trusted else self.tr("Used once it is trusted"),
                "sticky-note",
            )
            personal = Offer(
                "personal", self.tr("Save as a personal note"), self.tr("For every project"), "user"
            )
            return [project, personal] if self._is_trusted else [personal, project]
        rows = [
            Offer(COMPACT_COMMAND, COMPACT_COMMAND, self.tr("Summarise the conversation"), "shrink")
        ]
        if self.of_agent is not None:
            rows = [
                Offer(
                    f"/{it.name} ",
                    display.one_line(f"/{it.name} {it.hint}"),
                    display.one_line(it.about),
                    "bot",
                )
                for it in self.of_agent
                if it.name not in self._known
            ]
        rows += [
            Offer(f"/{name}", f"/{name}", it.about, it.icon)
            for name, it in self.built_in.items()
            if not self._is_for_model(name)
        ]
        for name, it in sorted(self._known.items()):
            shown = display.one_line(f"/{name} {it.argument_hint}")
            rows.append(
                Offer(
                    f"/{name} ",
                    shown,
                    display.one_line(it.description),
                    display.KNOWLEDGE_ICONS[it.type],
                )
            )
        for command, offer in self._prompts.items():
            shown = display.one_line(f"{command} {offer.argument_hint}")
            rows.append(Offer(f"{command} ", shown, display.one_line(offer.prompt.about), "plug"))
        if typed in (it.inserted.strip() for it in rows):
            return []  # Enter sends it.
        wanted = typed[1:].casefold()
        return sorted(
            (it for it in rows if wanted in it.inserted.casefold()),
            key=lambda it: not it.inserted[1:].casefold().startswith(wanted),
        )

    def sort_out(
        self,
        text: str,
        send: Callable[[], None],
        taken: Callable[[], None],
        refuse: Callable[[Exception], None],
    ) -> None:
        """Send a message, run one of the window's commands, or refuse a command that is unknown."""
        typed = _COMMAND.fullmatch(text.rstrip())
        if typed is None or typed[0] == COMPACT_COMMAND:
            send()
            return
        name, words, directory = typed[1], typed[2] or "", self.directory

        def decide(found: _Invocables) -> None:
            self.is_busy = False
            self._take(found)
            own = self.built_in.get(name)
            if directory != self.directory:
                return
            # An agent that has not listed its commands is left to judge.
            if self._is_for_model(name) or (own is None and self.of_agent == []):
                send()
            elif refusal := self._refusal(name, words, own):
                refuse(Invalid(refusal.format(name=f"/{name}")))
            elif own:
                taken()
                own.run(words)

        def failed(error: Exception) -> None:
            self.is_busy = False
            refuse(error)

        self.is_busy = True  # The file of a command may be newer than the list.
        self._context.tasks.read(self._prepare_read(), owner=self, done=decide, failed=failed)

    def _is_for_model(self, name: str) -> bool:
        """The user's commands, and a hosted agent's, come before the window's."""
        of_agent = {it.name for it in self.of_agent or ()} - {"new", "model", "mode", "rewind"}
        return name in self._known or f"/{name}" in self._prompts or name in of_agent

    def _refusal(self, name: str, words: str, own: BuiltInCommand | None) -> str:
        if own is None and f"/{name}" != COMPACT_COMMAND:
            return self.tr("There is no command {name}. To send this as text, put a space first.")
        if own is None or (words and not own.takes_words):
            return self.tr("{name} takes no words after it.")
        return "" if own.is_usable() else self.tr("{name} cannot be used just now.")

    def save_note(self, scope: Scope, typed: str, saved: Callable[[], object]) -> None:
        text = typed[1:].strip()

        def done(_: Concept) -> None:
            self.is_busy = False
            saved()
            self.note_saved.emit()

        def failed(error: Exception) -> None:
            self.is_busy = False
            self._context.tasks.report(error)

        self.is_busy = True
        write = partial(self._context.edits.knowledge.take_note, self.directory, scope, text)
        self._context.tasks.save(write, owner=self, done=done, failed=failed)

    def _follow(self, change: Change) -> None:
        if isinstance(change, ServersChanged):
            self._read.request()

    def _prepare_read(self) -> Callable[[], _Invocables]:
        root, directory = self._context.root, self.directory
        servers, may_wake = self._context.engine.mcp, self._may_wake
        self._may_wake = False  # Or a server that the user stops would be started again.

        def read() -> _Invocables:
            if directory is None:
                return _Invocables(None, {}, [], is_trusted=False)
            if may_wake:
                servers.wake(directory)
            known = offered(root.knowledge.library.in_force(directory))
            prompts = offered_prompts(servers, directory)
            return _Invocables(directory, known, prompts, root.settings.trust.covers(directory))

        return read

    def _take(self, found: _Invocables) -> None:
        if found.directory == self.directory:
            self._known, self._is_trusted = found.concepts, found.is_trusted
            self._prompts = {it.command: it for it in found.prompts}
            self.loaded.emit()
