"""This module reads the modes, models and commands that an agent offers."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from acp import schema

from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.hosting.places import MODE, MODEL, AgentCommand, AgentOption, OptionChoice

_MOST_OFFERED, _LONGEST_TEXT = 1_000, 300


def options_in(answer: dict[str, Any]) -> list[AgentOption]:
    """Return the options in an answer that opens a session or changes an option."""
    found: list[AgentOption] = []
    with suppress(ValueError):
        found = options_of(schema.ResumeSessionResponse.model_validate(answer).config_options or ())
    for category, name in ((MODE, "Mode"), (MODEL, "Model")):  # English
        if not any(it.category == category for it in found):
            with suppress(KeyError, TypeError, ValueError, AttributeError):
                found.append(_legacy_option(category, name, answer[f"{category}s"]))
    return found


def options_of(offered: Iterable[Any]) -> list[AgentOption]:
    return [
        AgentOption(
            id=well_formed(it.id),
            name=_short(it.name),
            category=_short(it.category),
            current=well_formed(it.current_value),
            choices=[
                _choice(one.value, one.name, one.description)
                for group in it.options
                for one in getattr(group, "options", [group])
            ][:_MOST_OFFERED],
        )
        for it in offered
        if isinstance(it, schema.SessionConfigOptionSelect)
    ][:_MOST_OFFERED]


def commands_of(update: schema.AvailableCommandsUpdate) -> list[AgentCommand]:
    return [
        AgentCommand(
            name=_short(it.name),
            about=_short(it.description),
            hint=_short(it.input.root.hint if it.input else ""),
        )
        for it in update.available_commands[:_MOST_OFFERED]
    ]


def _legacy_option(category: str, name: str, state: dict[str, Any]) -> AgentOption:
    """Read a list of modes or of models, as agents sent them before there were options."""
    choices = [
        _choice(it.get("modelId") or it["id"], it["name"], it.get("description"))
        for it in state[f"available{name}s"][:_MOST_OFFERED]
    ]
    current = well_formed(state[f"current{name}Id"])
    return AgentOption(
        id=category, name=name, category=category, current=current, choices=choices, is_legacy=True
    )


def _choice(value: str, name: str, about: str | None) -> OptionChoice:
    return OptionChoice(value=well_formed(value), name=_short(name), about=_short(about))


def _short(text: str | None) -> str:
    return well_formed(text or "")[:_LONGEST_TEXT]
