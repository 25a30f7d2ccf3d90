import pytest

from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.bots.values import BotBudget
from tests.support.bots import definition, published
from tests.support.data import connect
from tests.support.model_server import Refuse
from tests.support.processes import wait_until


@pytest.fixture
def bots(engine, root, server):
    connect(root, server.url)
    return engine.bots()


def test_resuming_ends_the_row_of_failures_that_kxen_would_pause_it_for(bots, server):
    bot = published(bots)
    for _ in range(3):
        server.script(Refuse(500))
        bots.start(bot, "Go")
        wait_until(lambda: not bots.is_at_work)
    for _ in range(2):
        bots.revive(bot)
        assert [it.status for it in bots.store.runs.all()] == ["failed"] * 3 + ["canceled"]
        bots.move(bot, "paused")
    assert len(server.chats) == 3


def test_a_test_run_is_out_of_kxen_s_sight_and_an_earlier_one_is_moved_there(bots, root, restart):
    bots.publishing.save_draft("bot_a", definition())
    run_id = bots.start_test("bot_a", bots.store.bots.get("bot_a").draft.content_hash, "Go")
    wait_until(lambda: not bots.is_at_work)
    runs = root.layout / "bots" / "runs"
    assert not runs.exists()
    bots.store.runs[run_id].folder.parent.rename(runs)
    assert restart().bots().runs.get(run_id).status == "completed"
    assert list(runs.iterdir()) == []


def test_a_bot_s_limit_that_kxen_may_not_read_is_refused(bots):
    with pytest.raises(Invalid, match="at most"):
        bots.publishing.save_draft("bot_a", definition(budget=BotBudget(max_turns=2**32)))
