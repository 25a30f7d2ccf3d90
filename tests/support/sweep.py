"""The crash sweep: cut a write protocol off at every step, and check every disk it could leave."""

import errno
import itertools
import random
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from unittest import mock
from uuid import UUID

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.layout import Layout
from kxen_desktop.store.root import DataRoot
from tests.support.crash_fs import TOP, TRASH, CrashFS, PowerLoss, fingerprint

LAYOUT = Layout(TOP / "data" / "root", personal=TOP / "data" / ".agents")
WORKSPACE = TOP / "project"


class Protocol:
    """A write protocol under test. `done` is whether `act` returned, which acknowledges it."""

    # Syncs that no power cut can show to be needed, because a later one covers them, or recovery
    # makes up for what they guard. Leaving out any other must fail the sweep.
    spare_syncs = 0

    def arrange(self, root):
        pass

    def act(self, root):
        raise NotImplementedError

    def check(self, root, done):
        raise NotImplementedError

    def restart(self, fs):
        """Whatever start-up recovers from this protocol."""
        return started(fs)

    def state(self):
        """Whatever `check` depends on besides `done`, such as whether a request has left."""


@contextmanager
def repeatable(seed):
    """The same ids and times on every run, so that equal disks are counted once."""
    chance = random.Random(seed)
    with (
        mock.patch(
            "kxen_desktop.store.base.ids.uuid4",
            side_effect=lambda: UUID(int=chance.getrandbits(128)),
        ),
        mock.patch(
            "kxen_desktop.store.base.ids.time",
            SimpleNamespace(time_ns=lambda: (18 * 10**8 + seed) * 10**9),
        ),
    ):
        yield


def started(fs):
    root = DataRoot(LAYOUT, fs)
    root.claim()
    root.recover()
    return root


def arranged(protocol):
    fs = CrashFS({WORKSPACE: None, TRASH: None})
    with repeatable(0):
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
        with repeatable(1):
            protocol.act(root)
    except (PowerLoss, KxenError):
        return fs, False
    return fs, True


def sweep(protocol):
    """A power cut at each step, and again at each step of the recovery. Returns the disks seen."""
    content, seen = arranged(protocol), set()
    for crash_at in itertools.count():
        fs, done = acting(protocol, content, crash_at=crash_at)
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


def unneeded_syncs(protocol):
    """Leave out each sync in turn. Returns those whose absence no power cut could show."""
    content = arranged(protocol)
    steps = acting(protocol, content)[0].steps
    syncs = [number for number, (call, _) in enumerate(steps) if call.startswith("sync")]
    assert syncs
    seen = set()  # Only disks that passed.

    def is_missed(skip_at):
        for crash_at in range(len(steps), skip_at, -1):
            fs, done = acting(protocol, content, crash_at=crash_at, skip_at=skip_at)
            for disk in fs.possible_disks():
                if (key := (done, protocol.state(), fingerprint(disk))) not in seen:
                    try:
                        _check(protocol, disk, done, "")
                    except AssertionError:
                        return True
                    seen.add(key)
        return False

    return [steps[number] for number in syncs if not is_missed(number)]


def _sweep_recovery(protocol, content, done, seen):
    for crash_at in itertools.count():
        fs = CrashFS(content, crash_at=crash_at)
        with suppress(PowerLoss), repeatable(2):
            protocol.restart(fs)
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
    root = protocol.restart(fs)
    recovered = fs.content()
    try:
        again = CrashFS(recovered)
        protocol.restart(again)
        assert again.content() == recovered, "a second recovery changed something"
        leftovers = [path for path in recovered if path.is_relative_to(LAYOUT.root)]
        assert not [path for path in leftovers if path.name.endswith(".tmp")]
        protocol.check(root, done)
    except (AssertionError, KxenError, LookupError, ValueError) as error:
        raise AssertionError(f"{when}: {error}") from error
