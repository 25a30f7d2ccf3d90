"""The crash sweep: cut a write protocol off at every step, and check every disk it could leave."""

import errno
import itertools
from contextlib import suppress

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.layout import Layout
from kxen_desktop.store.root import DataRoot
from tests.support.crash_fs import TOP, CrashFS, PowerLoss, fingerprint

LAYOUT = Layout(TOP / "data" / "root")
WORKSPACE = TOP / "project"


class Protocol:
    """A write protocol under test. `done` is whether `act` returned, which acknowledges it."""

    def arrange(self, root):
        pass

    def act(self, root):
        raise NotImplementedError

    def check(self, root, done):
        raise NotImplementedError

    def state(self):
        """Whatever `check` depends on besides `done`, such as whether a request has left."""


def started(fs):
    root = DataRoot(LAYOUT, fs)
    root.claim()
    root.recover()
    return root


def arranged(protocol):
    fs = CrashFS({WORKSPACE: None})
    protocol.arrange(started(fs))
    return fs.content()


def acting(protocol, content, **faults):
    """Run the protocol with faults counted from its first step. Returns the disk and `done`."""
    fs = CrashFS(content)
    root = DataRoot(LAYOUT, fs)
    root.claim()
    fs.steps.clear()
    vars(fs).update(faults)
    try:
        protocol.act(root)
    except (PowerLoss, KxenError):
        return fs, False
    return fs, True


def sweep(protocol, skip_at=None):
    """A power cut at each step, and again at each step of the recovery. Returns the disks seen."""
    content, seen = arranged(protocol), set()
    for crash_at in itertools.count():
        fs, done = acting(protocol, content, crash_at=crash_at, skip_at=skip_at)
        for disk in _unseen(fs, (done, protocol.state()), seen):
            _check(protocol, disk, done, f"power cut at step {crash_at} of {fs.steps[-3:]}")
            _sweep_recovery(protocol, disk, done, seen)
        if not fs.crashed:
            assert done, "the protocol failed with no fault"
            assert crash_at > 0, "the protocol bypassed the file system"
            return len(seen)
    raise AssertionError


def sweep_errors(protocol):
    """Each step fails, once or from then on; then the power goes or the app is restarted."""
    content, seen = arranged(protocol), set()
    steps = len(acting(protocol, content)[0].steps)
    for step in range(steps):
        for failing, number in (({step}, errno.EIO), (range(step, 10_000), errno.ENOSPC)):
            fs, done = acting(protocol, content, fail_at=failing, fail_with=number)
            for disk in _unseen(fs, (done, protocol.state()), seen):
                _check(protocol, disk, done, f"error {number} at {fs.steps[step]}")
    return len(seen)


def _sweep_recovery(protocol, content, done, seen):
    for crash_at in itertools.count():
        fs = CrashFS(content, crash_at=crash_at)
        with suppress(PowerLoss):
            started(fs)
        for disk in _unseen(fs, (done, protocol.state()), seen):
            _check(protocol, disk, done, f"power cut in recovery after {fs.steps[-3:]}")
        if not fs.crashed:
            return


def _unseen(fs, state, seen):
    for disk in fs.possible_disks():
        if (key := (state, fingerprint(disk))) not in seen:
            seen.add(key)
            yield disk


def _check(protocol, content, done, when):
    fs = CrashFS(content)
    root = started(fs)
    recovered = fs.content()
    try:
        again = CrashFS(recovered)
        started(again)
        assert again.content() == recovered, "a second recovery changed something"
        leftovers = [path for path in recovered if path.is_relative_to(LAYOUT.root)]
        assert not [path for path in leftovers if path.name.endswith(".tmp")]
        protocol.check(root, done)
    except (AssertionError, KxenError) as error:
        raise AssertionError(f"{when}: {error}") from error
