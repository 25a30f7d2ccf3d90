"""This field offers a choice between the workspaces that have sessions."""

from typing import cast

from kxen_desktop.store.workspaces import display_name
from kxen_desktop.ui.display import translate
from kxen_desktop.ui.sessions.model import SessionListModel
from kxen_desktop.ui.theme.tokens import letters
from kxen_desktop.ui.widgets.fields import ChoiceField


class WorkspaceField(ChoiceField):
    def __init__(self, sessions: SessionListModel, without_one: str) -> None:
        super().__init__(translate("WorkspaceField", "Workspace"), width=26)
        self.setMinimumWidth(letters(12))
        self._sessions = sessions
        self._without_one = without_one

    @property
    def directory(self) -> str | None:
        return cast("str | None", self.value)

    def refill(self, chosen: str | None) -> None:
        directories = {it.directory for it in self._sessions.metas.values()}
        named = sorted(
            ((display_name(it), it) for it in directories), key=lambda it: it[0].casefold()
        )
        self.offer([(self._without_one, None), *named])
        self.show_choice(chosen if chosen in directories else None)
