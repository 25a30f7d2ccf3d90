"""This module decides the order of sessions within a workspace.

A session without a manual place counts down from `_FAR_FUTURE` by its last activity, and a manual
`sort_order` is a value on the same scale. So new work appears above sessions that were once
arranged, while kxen, which lists the ordered ones first, shows the arrangement that was made.
"""

from kxen_desktop.store.sessions.records import SessionMeta

_FAR_FUTURE = 2**52  # Exact in a JavaScript number, which kxen's window sorts by.


def _place(meta: SessionMeta) -> int:
    return max(_FAR_FUTURE - meta.updated_at, 0) if meta.sort_order is None else meta.sort_order


def sort_key(meta: SessionMeta) -> tuple[bool, int, str]:
    return (not meta.pinned, _place(meta), meta.id)


def sort_orders_for(wanted: list[SessionMeta]) -> dict[str, int]:
    """Return the `sort_order` values to store so that these neighbours sort as listed.

    Only the sessions down to the last one that moved get a manual place.
    """
    present = sorted(wanted, key=sort_key)
    moved = [row for row, meta in enumerate(wanted) if meta.id != present[row].id]
    orders: dict[str, int] = {}
    floor = -1
    for row, meta in enumerate(wanted):
        if row > max(moved, default=-1) and _place(meta) > floor:
            break
        floor = max(_place(present[row]), floor + 1)
        if meta.sort_order != floor:
            orders[meta.id] = floor
    return orders
