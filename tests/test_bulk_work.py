import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait

from kxen_desktop import bulk_work as pace_module
from kxen_desktop.bulk_work import BulkGate
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot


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


def test_a_turns_disk_calls_wait_for_the_window_but_the_windows_own_do_not(tmp_path, monkeypatch):
    monkeypatch.setattr(pace_module, "_FRAME_SECONDS", 600)
    root = DataRoot(Layout(tmp_path))
    root.storage.bulk_gate.hurry()
    turn = threading.Thread(target=root.fs.stamp, args=(tmp_path,))
    turn.start()
    turn.join(0.05)
    assert root.fs.stamp(tmp_path)
    assert turn.is_alive()
    root.storage.bulk_gate.rest()
    turn.join(30)
    assert not turn.is_alive()


def test_a_thread_that_has_waited_gets_a_turn_although_the_next_frame_has_begun(monkeypatch):
    monkeypatch.setattr(pace_module, "_FRAME_SECONDS", 600)
    monkeypatch.setattr(pace_module, "_TURN_SECONDS", 600)
    bulk_gate = BulkGate()
    with ThreadPoolExecutor(1) as save:
        bulk_gate.hurry()
        first = save.submit(bulk_gate.give_way)
        while not first.running():
            time.sleep(0.01)
        assert not wait([first], 0.2).done
        bulk_gate.rest()
        first.result(30)
        bulk_gate.hurry()
        second = wait([save.submit(bulk_gate.give_way)], 30)
        bulk_gate.rest()
    assert second.done


def test_a_window_that_never_rests_holds_a_turn_up_only_once():
    bulk_gate = BulkGate()
    bulk_gate.hurry()
    turn = threading.Thread(target=lambda: [bulk_gate.give_way() for _ in range(100_000)])
    turn.start()
    turn.join(60)
    assert not turn.is_alive()
