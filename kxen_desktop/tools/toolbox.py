"""This module gathers every tool, `webfetch` among them, and says which each mode offers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kxen_desktop.language import tr
from kxen_desktop.store.settings.options import Mode
from kxen_desktop.tools import editing, reading, searching, shell, todo
from kxen_desktop.tools.fetching import fetch_text, host_of, is_private_address
from kxen_desktop.tools.interface import Arguments, Effect, Question, Step, Tool, ToolContext


class FetchArguments(Arguments):
    url: str


def _fetch(arguments: FetchArguments, context: ToolContext) -> Step:
    def question(url: str) -> Question:
        return Question(Effect.FETCH, f"webfetch {host_of(url)}", url)

    def on_redirect(url: str) -> None:
        caution = tr("The page redirects to this computer or its network.")
        context.require(replace(question(url), caution=caution * is_private_address(url)))

    def run() -> str:
        network = context.root.settings.network.read()
        return fetch_text(arguments.url, network, context.cancel, on_redirect)

    return Step(run, question(arguments.url))


_WEBFETCH = Tool(
    "webfetch",
    "Get a web page as text. The user approves each host.",
    FetchArguments,
    _fetch,
    "url",
    Effect.FETCH,
)

TOOLS: tuple[Tool[Any], ...] = (
    *reading.TOOLS,
    *searching.TOOLS,
    *editing.TOOLS,
    *shell.TOOLS,
    *todo.TOOLS,
    _WEBFETCH,
)


def tools_for(mode: Mode | None, more: Sequence[Tool[Any]] = ()) -> list[Tool[Any]]:
    if mode == "chat":
        return []
    return [
        it for it in (*TOOLS, *more) if mode != "plan" or it.effect in (Effect.NONE, Effect.FETCH)
    ]
