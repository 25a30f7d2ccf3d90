"""This module implements `kxenctl search`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.command import DONE, Command, json_text, local_time, say
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.search.query import SearchQuery


def search(root: DataRoot, arguments: Namespace) -> int:
    directory = arguments.workspace and root.workspaces.canonical(Path(arguments.workspace))
    query, hits = SearchQuery(arguments.text, directory, arguments.role), []
    if not query.needle:
        raise Invalid("There is nothing to search for.")
    if root.fs.stamp(root.layout.root):
        root.search.refresh(CancelToken())
        hits = root.search.find(query, arguments.limit)
    if arguments.json:
        fields = ("session_id", "message_id", "snippet")
        print(json_text([{name: getattr(hit, name) for name in fields} for hit in hits]))
    else:
        for hit in hits:
            say(f"{hit.session_id}  {local_time(hit.at)}  {hit.role or 'title':<9}  {hit.snippet}")
    return DONE


def as_plain_text(words: Sequence[str]) -> list[str]:
    """Treat the word after `search` as the text to find, even in `search --force`.

    A leading space keeps argparse off it.
    """
    words = list(words)
    at = 0
    while at < len(words) and words[at].startswith(("--data-dir", "--debug")):
        at += 2 if words[at] == "--data-dir" else 1
    own = ("-h", "--help", "--", "--workspace", "--role", "--limit")
    if words[at : at + 1] == ["search"] and words[at + 1 :] not in ([], ["--json"]):
        text = words[at + 1]
        is_flag = text.partition("=")[0] in own or (text == "--json" and words[-1] != "--json")
        words[at + 1] = text if is_flag else f" {text}"
    return words


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("must be a whole number")
    return min(int(text), sys.maxsize)


def _arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="plain text; case is ignored")
    parser.add_argument("--workspace", metavar="DIR", help="only this folder's sessions")
    parser.add_argument("--role", choices=("user", "assistant", "system"), help="only theirs")
    parser.add_argument("--limit", type=_count, metavar="N", help="at most so many")


COMMANDS = (Command("search", "find text in titles, messages and tool calls", search, _arguments),)
