"""This module finds mistakes in `config.toml`.

A mistake can be read, but does not do what its writer must have meant.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from difflib import get_close_matches

from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.settings.config import CHAT_ROLE, CUSTOM_PREFIX, USED_ROLES, Config
from kxen_desktop.store.settings.toml_text import Keys, leaves

_TOKEN_BUDGET, _COST_BUDGET = "daily_token_budget", "daily_cost_budget_usd"
_LIMITING = re.compile(r"budget|limit|max|daily|cap")
_SPENDING = re.compile(r"budget|usd|dollar|cost|spend|daily")


@frozen
class Mistake:
    text: str
    stops_calls: bool = False  # A budget was meant, so spending without it would be worse.
    provider: str | None = None  # The one whose calls it stops, if not all.


def mistakes_in(config: Config, providers: Collection[str]) -> list[Mistake]:
    """Return the config's mistakes. `providers` are the ids of all that can be called."""
    return [
        *_misplaced_budgets(config, providers),
        *_limits_of_no_provider(config, providers),
        *_roles_of_no_provider(config, providers),
        *_keys_without_effect(config),
    ]


def nearest(name: str, known: Iterable[str], likeness: float = 0.75) -> str | None:
    by_plain = {_plain(it): it for it in known}
    found = get_close_matches(_plain(name), by_plain, 1, likeness)
    return by_plain[found[0]] if found else None


def with_guess(key: str, guess: str | None) -> str:
    return tr("{key} (did you mean {guess}?)", key=key, guess=guess) if guess else key


def unknown_keys_of(record: Record) -> list[str]:
    known = type(record).model_fields
    return [with_guess(it, nearest(it, known)) for it in record.model_extra or {}]


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower().removeprefix(CUSTOM_PREFIX))


def _misplaced_budgets(config: Config, providers: Collection[str]) -> Iterator[Mistake]:
    for start, table in config.unknown_keys().items():
        value = (table.model_extra or {})[start[-1]]
        # `[[limits]]` by another name is a list of tables.
        for each in value if isinstance(value, list) else [value]:
            for keys, _ in leaves({start[-1]: each}, start[:-1]):
                if _is_meant_as_budget(keys):
                    named = (
                        it if it in providers else nearest(it, providers, 1) for it in keys[1:-1]
                    )
                    provider = next(filter(None, named), None)
                    yield _not_in_force(".".join(keys), _right_place(keys[-1], provider), provider)


def _is_meant_as_budget(keys: Keys) -> bool:
    name = keys[-1].lower()
    is_about_limits = bool(nearest(keys[0], ("limits", "budget")))
    if nearest(name, (_TOKEN_BUDGET, _COST_BUDGET)) or nearest(keys[0], ("budget",)):
        return True
    return (is_about_limits or len(keys) == 1) and bool(
        _LIMITING.search(name) and _SPENDING.search(name)
    )


def _right_place(key: str, provider: str | None) -> str:
    if "token" in key.lower():
        return f"[limits] {_TOKEN_BUDGET}"
    return f'[limits.providers."{provider or "…"}"] {_COST_BUDGET}'


def _not_in_force(key: str, place: str, provider: str | None) -> Mistake:
    text = tr(
        "Nothing was sent, because the budget {key} in config.toml would not be kept. "
        "Write it as {place}, or remove it.",
        key=key,
        place=place,
    )
    return Mistake(text, stops_calls=True, provider=provider)


def _limits_of_no_provider(config: Config, providers: Collection[str]) -> Iterator[Mistake]:
    """A name that is like none of ours may be one of kxen's providers, and so stops nothing."""
    tables = config.limits.providers
    for name, limits in tables.items():
        key, namesake = f"limits.providers.{name}", CUSTOM_PREFIX + name
        if name not in providers:
            meant = nearest(name, providers)
            if meant and limits.daily_cost_budget_usd is not None:
                yield _not_in_force(f"{key}.{_COST_BUDGET}", _right_place("", meant), meant)
            else:
                yield no_effect("config.toml", with_guess(key, meant and f'"{meant}"'))
        elif namesake in providers and namesake not in tables:
            text = tr(
                "In config.toml, {key} limits the built-in provider, and not your “{namesake}”.",
                key=key,
                namesake=namesake,
            )
            yield Mistake(text)


def _roles_of_no_provider(config: Config, providers: Collection[str]) -> Iterator[Mistake]:
    for role, binding in config.roles.items():
        if binding.provider not in providers:
            provider = with_guess(binding.provider, nearest(binding.provider, providers))
            yield Mistake(
                tr(
                    "In config.toml, roles.{role} names the provider {provider}, "
                    "which is not set up here.",
                    role=role,
                    provider=provider,
                )
            )


def _keys_without_effect(config: Config) -> Iterator[Mistake]:
    guesses = {
        ".".join(keys): nearest(keys[-1], type(table).model_fields)
        for keys, table in config.unknown_keys().items()
    }
    inert = config.inert_keys()
    for role in config.roles:
        if (key := f"roles.{role}") in inert:
            guesses[key] = nearest(role, USED_ROLES) or (
                None if CHAT_ROLE in config.roles else CHAT_ROLE
            )
            if not guesses[key] and role != "suggestion":  # A bot or an agent may name it.
                inert.remove(key)
    if inert:
        keys = ", ".join(with_guess(it, guesses.get(it)) for it in inert)
        yield no_effect("config.toml", keys)


def no_effect(file: str, keys: str) -> Mistake:
    return Mistake(tr("In {file}, these have no effect here: {keys}.", file=file, keys=keys))
