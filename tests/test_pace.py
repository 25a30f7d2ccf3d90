import threading

from kxen_desktop import pace as pace_module
from kxen_desktop.pace import Pace


def test_bulk_work_waits_until_urgent_work_rests(monkeypatch):
    monkeypatch.setattr(pace_module, "_LONGEST_WAIT_SECONDS", 60)
    pace = Pace()
    pace.hurry()
    bulk = threading.Thread(target=pace.step)
    bulk.start()
    bulk.join(0.05)
    assert bulk.is_alive()
    pace.rest()
    bulk.join(30)
    assert not bulk.is_alive()


def test_bulk_work_is_not_starved():
    pace = Pace()
    pace.hurry()
    bulk = threading.Thread(target=pace.step)
    bulk.start()
    bulk.join(30)
    assert not bulk.is_alive()
