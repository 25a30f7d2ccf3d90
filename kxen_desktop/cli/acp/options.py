"""This module offers a session's mode, model and reasoning effort to the editor."""

from typing import get_args

from acp import schema

from kxen_desktop.engine.core import Engine
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.config import CHAT_ROLE
from kxen_desktop.store.settings.options import Effort, Mode

ConfigOptions = list[schema.SessionConfigOptionSelect | schema.SessionConfigOptionBoolean]

_MODES: dict[Mode, tuple[str, str]] = {
    "chat": ("Chat only", "No tools"),
    "plan": ("Plan", "Reads, and changes nothing"),
    "ask": ("Ask", "Asks before edits and commands"),
    "accept": ("Accept edits", "Asks only to leave the sandbox"),
    "auto": ("Auto", "Asks only to leave the sandbox, as long as /rewind can take it back"),
}
_DEFAULT_EFFORT = "default"


class EditorOptions:
    def __init__(self, engine: Engine, session_id: str) -> None:
        self._engine, self._root, self._session_id = engine, engine.root, session_id

    def modes(self) -> schema.SessionModeState:
        return schema.SessionModeState(
            current_mode_id=self._root.options.in_force(self._session_id).mode or "ask",
            available_modes=[
                schema.SessionMode(id=mode, name=name, description=about)
                for mode, (name, about) in _MODES.items()
            ],
        )

    def all(self) -> ConfigOptions:
        return [self._mode(), *self._model(), self._effort()]

    def choose(self, option_id: str, value: str | bool) -> None:
        edits, models = self._engine.edits.sessions, self._models()
        if option_id == "mode" and value in _MODES:
            edits.choose_options(self._session_id, mode=value)
        elif option_id == "model" and value in models:
            edits.choose_model(self._session_id, models[str(value)])
        elif option_id == "effort" and value in (_DEFAULT_EFFORT, *get_args(Effort)):
            effort = None if value == _DEFAULT_EFFORT else value
            edits.choose_options(self._session_id, effort=effort)
        else:
            raise Invalid(f"There is no {option_id} called {value}.")

    def _mode(self) -> schema.SessionConfigOptionSelect:
        state = self.modes()
        return schema.SessionConfigOptionSelect(
            id="mode",
            name="Mode",
            category="mode",
            current_value=state.current_mode_id,
            options=[
                schema.SessionConfigSelectOption(
                    value=it.id, name=it.name, description=it.description
                )
                for it in state.available_modes
            ],
        )

    def _model(self) -> list[schema.SessionConfigOptionSelect]:
        if (current := self._current_model()) is None:
            return []
        provider_name = self._engine.models.provider_name
        choices = [
            schema.SessionConfigSelectOption(
                value=value,
                name=it.model,
                description=" · ".join(filter(None, (provider_name(it.provider), it.account))),
            )
            for value, it in self._models().items()
        ]
        return [
            schema.SessionConfigOptionSelect(
                id="model",
                name="Model",
                category="model",
                current_value=_value_of(current),
                options=choices,
            )
        ]

    def _effort(self) -> schema.SessionConfigOptionSelect:
        return schema.SessionConfigOptionSelect(
            id="effort",
            name="Reasoning effort",
            category="thought_level",
            current_value=self._root.options.own(self._session_id).effort or _DEFAULT_EFFORT,
            options=[
                schema.SessionConfigSelectOption(value=it, name=it.capitalize())
                for it in (_DEFAULT_EFFORT, *get_args(Effort))
            ],
        )

    def _current_model(self) -> ModelRef | None:
        return self._engine.models.for_role(CHAT_ROLE, self._root.sessions.meta(self._session_id))

    def _models(self) -> dict[str, ModelRef]:
        menu = self._engine.models.menu(self._root.sessions.meta(self._session_id).directory)
        return {_value_of(it): it for it in (*menu.models, self._current_model()) if it}


def _value_of(model: ModelRef) -> str:
    return f"{model.provider}{f'@{model.account}' if model.account else ''}/{model.model}"
