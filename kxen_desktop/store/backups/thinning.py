"""This module removes a series' older backups, once those that stay no longer build on them."""

from collections.abc import Callable, Hashable
from datetime import datetime
from itertools import pairwise

from kxen_desktop.disk.durable import remove_file
from kxen_desktop.disk.filesystem import FileSystem
from kxen_desktop.store.backups.archive import ArchiveWriter, BackupSummary, Index
from kxen_desktop.store.backups.chain import Chain
from kxen_desktop.store.backups.listing import DAY_MS, Backup

_DAYS, _WEEKS, _MONTHS = 7, 5, 12


def worth_keeping(summaries: list[BackupSummary], now: int) -> set[str]:
    """Return the ids to keep. Only periods with a backup count, so an absence costs none."""
    ordered = sorted(summaries, key=lambda it: it.number)

    def one_in_each(
        period: Callable[[datetime], Hashable], count: int, *, first: bool
    ) -> list[BackupSummary]:
        chosen: dict[Hashable, BackupSummary] = {}
        for it in ordered:
            key = period(datetime.fromtimestamp(it.created_at / 1000))
            chosen[key] = chosen.get(key, it) if first else it
        return list(chosen.values())[-count:]

    kept = [
        *ordered[-1:],
        *(it for it in ordered if it.created_at > now - 2 * DAY_MS),
        *one_in_each(datetime.date, _DAYS, first=False),
        # The first of a period stays the same, so the large oldest backup is seldom rewritten.
        *one_in_each(lambda it: it.isocalendar()[:2], _WEEKS, first=True),
        *one_in_each(lambda it: (it.year, it.month), _MONTHS, first=True),
        # When most sessions vanish at once, the last backup with them may be the one that matters.
        *(
            it
            for it, following in pairwise(ordered)
            if following.sessions * 2 < it.sessions and following.created_at > now - 365 * DAY_MS
        ),
    ]
    return {it.id for it in kept}


def thin(fs: FileSystem, backups: list[Backup], now: int, step: Callable[[], None]) -> None:
    """Thin a series. If a backup proves damaged, BackupDamaged is raised and none is removed."""
    readable = sorted(
        ((it.summary, it) for it in backups if it.summary), key=lambda it: it[0].number
    )
    summaries = [summary for summary, _ in readable]
    kept, present = worth_keeping(summaries, now), {it.id for it in summaries}
    for summary, backup in readable:
        if summary.id in kept and summary.parent in present - kept:
            _absorb_parents(fs, backup, kept, step)
    for summary, backup in reversed(readable):  # None is ever left without its parent.
        if summary.id not in kept:
            remove_file(fs, backup.path)


def _absorb_parents(
    fs: FileSystem, backup: Backup, kept: set[str], step: Callable[[], None]
) -> None:
    """Rewrite a backup so that it builds on the nearest one that stays."""
    writer, index = ArchiveWriter(fs, backup.path, backup.created_at), Index()
    try:
        with Chain(fs, backup.path) as chain:
            ids = [it.id for it in chain.archives]
            count = next((at for at in range(1, len(ids)) if ids[at] in kept), len(ids))
            merged, parent = chain.archives[:count], ids[count] if count < len(ids) else None
            for archive in merged:  # The new checksums must not vouch for damage.
                for _ in archive.checks():
                    step()
            for name in dict.fromkeys(name for it in chain.indexes[:count] for name in it):
                step()
                if name not in chain.files:
                    index |= {name: None} if parent else {}
                    continue
                entry, spans = chain.entry(name), tuple[tuple[int, int], ...]()
                own = [it for it in chain.extents(name) if it.archive in merged]
                start = entry.size - (length := sum(it.length for it in own))
                if length or not entry.size:
                    pieces = (piece for it in own for piece in it.archive.pieces(*it[1:]))
                    spans = ((writer.add(name, start, length, pieces, entry.mode), length),)
                index[name] = entry._replace(inherited=start, spans=spans).text()
        writer.publish(index, chain.summary.model_copy(update={"parent": parent}))
    finally:
        writer.discard()
