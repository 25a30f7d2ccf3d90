import threading

from kxen_desktop import bulk_work as pace_module
from kxen_desktop.bulk_work import BulkGate


def test_bulk_work_waits_until_urgent_work_rests(monkeypatch):
    monkeypatch.setattr(pace_module, "_LONGEST_WAIT_SECONDS", 60)
    bulk_gate = BulkGate()
    bulk_gate.hurry()
    bulk = threading.Thread(target=bulk_gate.step)
    bulk.start()
    bulk.join(0.05)
    assert bulk.is_alive()
    bulk_gate.rest()
    bulk.join(30)
    assert not bulk.is_alive()


def test_bulk_work_is_not_starved():
    bulk_gate = BulkGate()
    bulk_gate.hurry()
    bulk = threading.Thread(target=bulk_gate.step)
    bulk.start()
    bulk.join(30)
    assert not bulk.is_alive()
