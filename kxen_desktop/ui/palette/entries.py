"""This module decides what the palette offers, and how that is matched."""

import re
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from kxen_desktop.frozen import frozen

_MNEMONIC = re.compile(r"\(&\w\)|&(?!&)")  # Chinese puts its letter in brackets.


@frozen
class PaletteEntry:
    title: str
    aside: str
    icon: str
    run: Callable[[], object]
    also: str = ""  # Further words by which it is found.


def plain(text: str) -> str:
    return _MNEMONIC.sub("", text)


def keys_of(action: QAction) -> list[str]:
    return [it.toString(QKeySequence.SequenceFormat.NativeText) for it in action.shortcuts()]


def actions_in(menu: QMenu, lead: str = "") -> Iterator[tuple[str, QAction]]:
    """Yield each action with its name. In a submenu, the name starts with the submenu's."""
    submenus = {it.menuAction(): it for it in menu.findChildren(QMenu)}
    for action in menu.actions():
        if action in submenus:
            yield from actions_in(submenus[action], f"{plain(action.text())} › ")
        elif action.isVisible() and not action.isSeparator():
            yield lead + plain(action.text()), action


def matching(entries: Iterable[PaletteEntry], query: str, most: int) -> list[PaletteEntry]:
    """Return the entries that hold every word, titles that start with the query first.

    Ties keep their order.
    """
    wanted = query.casefold().split()
    found = []
    for entry in entries:
        title = entry.title.casefold()
        if all(word in title or word in entry.also.casefold() for word in wanted):
            starts = title.startswith(" ".join(wanted))
            found.append((not starts, not all(word in title for word in wanted), entry))
    return [entry for *_, entry in sorted(found, key=lambda it: it[:2])[:most]]
