"""Tests are marked by where they are, so that none needs a decorator."""

from pathlib import Path

SLOW_LIST = Path(__file__).parent.parent / "slow.txt"
_PLACES = {
    "ui": ("tests/ui/",),
    "crash": (
        "tests/store/test_crash_sweep.py",
        "tests/store/test_state_machine.py",
        "tests/ui/test_bad_day.py",
    ),
    "slow": ("tests/installers/", "tests/live/", "tests/agents/"),
}
_SLOW = {it for it in SLOW_LIST.read_text("utf-8").splitlines() if not it.startswith("#")}


def markers_of(test_id):
    """A slow test is listed by its name alone, so that it can move to another file."""
    name = test_id.partition("[")[0].rpartition("::")[2]
    found = {marker for marker, places in _PLACES.items() if test_id.startswith(places)}
    return found | {"slow"} if name in _SLOW else found
