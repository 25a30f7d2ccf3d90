"""Measure each target beside its baseline, at full size and at a tenth. Exits 1 on a miss."""

import json
import os
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import backup
import checkpoint
import confinement
import history
import indexing
import rewind
import rounds
import storage
import window
from measure import Row

from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot


def rows_at(scratch: Path, sessions: int) -> Iterator[Row]:
    folder, longest = scratch / f"root-{sessions}", sessions * 10
    history.write_history(folder, sessions, longest)
    with DataRoot(Layout(folder)) as root:
        yield storage.inspect(root)
        yield from backup.rows(root, sessions)
        yield from indexing.rows(root, scratch / f"trigrams-{sessions}.sqlite")
        yield from storage.search(root)
        yield storage.first_rows(folder)
    yield from window.rows(folder, sessions, longest)
    with DataRoot(Layout(folder)) as root:
        yield from (storage.append(root, it) for it in ("ses_short", "ses_long"))
    yield checkpoint.measure(scratch / f"checkpoint-{sessions}", sessions)
    yield rewind.measure(scratch / f"rewind-{sessions}", sessions)
    yield from confinement.rows(scratch / f"confinement-{sessions}", sessions)


def line_of(row: Row) -> str:
    ours = f"{row.ours:,.{2 if row.ours < 10 else 0}f} {row.unit}"
    if row.baseline is None:
        against = f"{'':>22}  limit {row.target:g}"
    else:
        baseline = f"{row.baseline:,.{2 if row.baseline < 10 else 0}f} {row.unit}"
        against = f"{baseline:>12} {row.score:>8.3f}×  limit {row.target:g}×"
    return f"{row.work:<46}{ours:>12}{against}{'' if row.holds else '  MISSED'}"


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--sessions", type=int, nargs="*", default=[1_000, 10_000], metavar="N")
    parser.add_argument("--peers", type=Path, metavar="DIR", help="where npm put the other agents")
    arguments, rows = parser.parse_args(), []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ.update(
            dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "KXEN_LOG_DIR"), scratch)
        )
        folder = Path(scratch).resolve()
        parts = {it: rows_at(folder, it) for it in arguments.sessions}
        for sessions, part in (parts | {None: rounds.rows(folder, arguments.peers)}).items():
            for row in part:
                rows.append(
                    asdict(row) | {"sessions": sessions, "ratio": row.score, "holds": row.holds}
                )
                print(line_of(row), file=sys.stderr if arguments.json else sys.stdout, flush=True)
    if arguments.json:
        print(json.dumps(rows, indent=2))
    return not all(it["holds"] for it in rows)


if __name__ == "__main__":
    sys.exit(main())
