"""The stores, beside the least that Python and the disk need for the same job."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import history
from measure import Row, in_turns, milliseconds

from kxen_desktop.cancel import CancelToken
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.search.query import SearchQuery
from kxen_desktop.store.sessions.records import TextPart, new_message


def append(root: DataRoot, session_id: str) -> Row:
    size, paths = len(root.sessions.sound_index(session_id)), root.sessions.paths(session_id)
    text, meta = history.words(150), paths.meta.read_bytes()
    folder = paths.meta.parent

    def ours() -> float:
        message = new_message(session_id, "user", [TextPart(text=text)])
        return milliseconds(partial(root.sessions.append, message))

    def write(name: str, flags: int, data: bytes) -> None:
        descriptor = os.open(folder / name, os.O_WRONLY | os.O_CREAT | flags)
        os.write(descriptor, data)
        os.fsync(descriptor)
        os.close(descriptor)

    def bare() -> None:
        write("bare.log", os.O_APPEND, text.encode())
        write("bare.tmp", os.O_EXCL, meta)
        (folder / "bare.tmp").replace(folder / "bare.meta")
        root.fs.sync_folder(folder)

    times = in_turns(ours, lambda: milliseconds(bare), 200)
    return Row(f"Append to {size:,} messages", *times, 2)


def first_rows(folder: Path) -> Row:
    def ours() -> float:
        root = DataRoot(Layout(folder))
        return milliseconds(root.session_list.first)

    def plain() -> int:
        return len([json.loads(it.read_bytes()) for it in (folder / "sessions").glob("*.json")])

    DataRoot(Layout(folder)).session_list.whole()
    return Row(f"List {plain():,} sessions", *in_turns(ours, lambda: milliseconds(plain), 5), 0.2)


def inspect(root: DataRoot) -> Row:
    def ours() -> None:
        assert root.recovery.inspect("ses_long", lambda _: None).is_sound

    def plain() -> None:
        with root.sessions.paths("ses_long").log.open("rb") as log:
            for line in log:
                json.loads(line)

    times = in_turns(lambda: milliseconds(ours), lambda: milliseconds(plain), 5)
    return Row(f"Inspect {root.sessions.revision('ses_long'):,} messages", *times, 2)


def search(root: DataRoot) -> Iterator[Row]:
    def plain() -> int:
        lines = found = 0
        for path in root.sessions.folder.glob("*.jsonl"):
            with path.open("rb") as log:
                for line in log:
                    lines += 1
                    found += history.RARE in json.loads(line)["parts"][0]["text"].lower()
        return lines

    def ours(text: str) -> float:
        return milliseconds(lambda: root.search.find(SearchQuery(text), 50))

    root.search.refresh(CancelToken())
    assert root.search.find(SearchQuery(history.RARE_CHINESE), 50)
    queries = (
        history.COMMON,
        history.RARE,
        history.RARE_CHINESE,
        "e",
        history.COMMON_PHRASE,
        "zq§",
    )
    slowest = max(queries, key=ours)
    times = in_turns(partial(ours, slowest), lambda: milliseconds(plain), 3)
    yield Row(f"Search {plain():,} messages", *times, 0.1)
