"""These edits change which agents there are, and how one answers a session."""

from kxen_desktop.store.hosting.agents import as_model
from kxen_desktop.store.root import DataRoot


class HostingEdits:
    def __init__(self, root: DataRoot) -> None:
        self._root = root

    def add_agent(self, name: str, command: str, variables: dict[str, str]) -> None:
        self._root.hosted_agents.add(name, command, variables)

    def remove_agent(self, name: str) -> None:
        self._root.hosted_agents.remove(name)

    def choose_default(self, name: str | None) -> None:
        self._root.hosted_agents.choose_default(name)

    def choose_agent(self, session_id: str, name: str | None) -> None:
        """Let that agent answer the session from now on, or with None the built-in one."""
        model = as_model(self._root.hosted_agents.named(name).name) if name else None
        self._root.sessions.set_model(session_id, model)

    def choose_option(self, session_id: str, name: str, option_id: str, value: str) -> None:
        wanted = self._root.places.of(session_id, name).wanted
        self._root.places.set(session_id, name, wanted=wanted | {option_id: value})
