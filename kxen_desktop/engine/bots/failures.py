"""This module pauses a bot whose runs fail in a row, as kxen does."""

from kxen_desktop.engine.bots.queueing import spec_of
from kxen_desktop.language import tr
from kxen_desktop.store.base.ids import new_id
from kxen_desktop.store.bots.definition import Bot
from kxen_desktop.store.bots.run import OPEN, BotRunUsage, Queued, RunCanceled, Trigger
from kxen_desktop.store.bots.store import Bots
from kxen_desktop.store.bots.values import OWNER, Text

FAILURES = ("failed", "blocked")


def keeps_failing(store: Bots, bot: Bot, since_ms: int = 0) -> bool:
    most = bot.revisions[-1].definition.failure.auto_pause_after_failures if bot.revisions else 0
    runs = [it for it in store.outlines.all() if it.bot_id == bot.id and not it.is_test]
    ended = [it.status for it in runs if it.created_at_ms >= since_ms and it.status not in OPEN]
    return 0 < most <= len(ended) and set(ended[-most:]) <= {*FAILURES}


def end_row_of_failures(store: Bots, bot: Bot) -> None:
    """kxen goes by the latest runs alone, and would pause a resumed bot again.

    So a run that is cancelled from its first line is put after them. Nothing can execute it.
    """
    if keeps_failing(store, bot):
        reason = tr("You resumed the bot. Its failures count afresh from here.")
        run_id, trigger = new_id("brun"), Trigger(kind="manual")
        spec = spec_of(run_id, bot.id, bot.revisions[-1], trigger, [Text(text=reason)])
        ended = RunCanceled(reason=reason, usage=BotRunUsage())
        store.runs[run_id].append(OWNER, [Queued(spec=spec), ended])
