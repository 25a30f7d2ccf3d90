import pytest

from tests.support.processes import wait_until


def test_a_wait_that_times_out_says_what_it_saw():
    def status():
        return "starting"

    wanted = "ready"
    with pytest.raises(AssertionError) as failure:
        wait_until(lambda: status() == wanted, 0)
    said = str(failure.value)
    assert all(it in said for it in ("status() == wanted", "gave 'starting'", "wanted = 'ready'"))
