"""Every write protocol, under a power cut or a disk error at every step."""

import pytest

from tests.support.protocols import PROTOCOLS
from tests.support.sweep import sweep, sweep_errors, unneeded_syncs

pytestmark = [pytest.mark.parametrize("protocol", PROTOCOLS), pytest.mark.timeout(300)]


def test_power_cut_anywhere(protocol):
    assert sweep(protocol()) > 1


def test_disk_error_anywhere(protocol):
    assert sweep_errors(protocol()) > 1


def test_the_sweep_catches_any_needed_sync_that_is_left_out(protocol):
    unneeded = unneeded_syncs(protocol())
    assert len(unneeded) == protocol.spare_syncs, unneeded
