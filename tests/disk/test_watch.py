"""A watch ends, whatever its observer does."""

import threading

from watchdog.observers import Observer

from kxen_desktop.disk.watch import Watch


def test_an_observer_that_never_stops_holds_nobody_up(tmp_path, monkeypatch):
    released, stop = threading.Event(), Observer.stop
    monkeypatch.setattr(Observer, "stop", lambda it: released.wait() and stop(it))
    watch = Watch(lambda *_: None)
    assert watch.start({tmp_path: False})
    watch.stop()
    assert not watch.is_started
    released.set()
