"""This module turns `/name arguments` into the text that a command or skill stands for."""

import re

from kxen_desktop.store.knowledge.concepts import Concept

_TYPED = re.compile(r"/(\S+)\s*(.*)", re.DOTALL)
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_PLACEHOLDER = re.compile(r"\$(ARGUMENTS\b|[1-9]\b|[A-Za-z_]\w*)")


def offered(concepts: list[Concept]) -> dict[str, Concept]:
    """Return the commands and skills on offer, by what is typed after the slash."""
    usable = [it for it in concepts if it.is_invocable and it.for_user]
    return {"-".join(it.name.split()): it for it in reversed(usable)}


def words_of(arguments: str) -> list[str]:
    return [quoted or plain for quoted, plain in _WORD.findall(arguments)]


def invoked(text: str, concepts: list[Concept]) -> tuple[Concept, str] | None:
    typed = _TYPED.match(text)
    if typed is None or (concept := offered(concepts).get(typed[1])) is None:
        return None
    words = words_of(typed[2])
    values = {"ARGUMENTS": typed[2].strip()}
    values |= {str(number): word for number, word in enumerate(words, 1)}
    values |= dict(zip(concept.arguments, words + [""] * len(concept.arguments), strict=False))
    return concept, _PLACEHOLDER.sub(lambda it: values.get(it[1], it[0]), concept.body)


def with_folder(concept: Concept, text: str) -> str:
    """Add a skill's folder, but not its files: a new one would change what was sent before."""
    line = f"Its folder is {concept.whole}"  # English
    return f"{text}\n\n{line}" if concept.is_folder else text


def with_needs(chosen: list[Concept], concepts: list[Concept]) -> list[Concept]:
    """Return the concepts that `chosen` need, and what these need in turn."""
    found = list(chosen)
    for concept in found:
        found += [it for it in concepts if {it.id, it.name} & {*concept.needs} and it not in found]
    return found[len(chosen) :]
