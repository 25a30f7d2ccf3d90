"""This module holds daily budgets against today's entry in the trend.

An UNKNOWN call is held against a budget at its worst case. One with no known worst case, such as
kxen's, closes the budget until the user acknowledges it. `desktop/budgets.json` remembers that, and
which warnings were given.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from pydantic import Field

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.frozen import frozen
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import RecordFile
from kxen_desktop.store.base.findings import Finding, FindingKind, Remedy, Resolved, TroubleChanged
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.base.records import OwnRecord, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.settings.config import CUSTOM_PREFIX, Limits
from kxen_desktop.store.settings.store import Settings
from kxen_desktop.store.usage.records import HeldBack, ProviderDay
from kxen_desktop.store.usage.trend import TrendFile, day_of
from kxen_desktop.store.workspaces import display_name

WARN_AT = 0.8


class OverBudget(KxenError):
    """This error means that a budget stopped the call. Nothing was sent."""


class BudgetNotes(OwnRecord):
    day: str = ""
    acknowledged: dict[str, UInt] = Field(default_factory=dict)  # UNKNOWN calls, by provider.
    warned: list[str] = Field(default_factory=list)


@frozen
class DailyBudget:
    provider: str | None  # None for the token budget, which covers them all.
    limit: float  # Tokens, or dollars.
    used: float | None  # None if a price is missing.
    unknown_calls: int
    unacknowledged: int
    workspace: str = ""  # The name of the one that sets it, if the user does not.
    held_back: float = 0  # The most that the UNKNOWN calls have used besides.

    @property
    def name(self) -> str:
        if self.provider is None:
            return tr("budget of {limit:,.0f} tokens", limit=self.limit)
        return tr(
            "budget of ${limit:,.2f} for {provider}",
            limit=self.limit,
            provider=self.provider.removeprefix(CUSTOM_PREFIX),
        )

    @property
    def refusal(self) -> str | None:
        where = (
            tr("the .agents/kxen/config.toml of {workspace}", workspace=self.workspace)
            if self.workspace
            else tr("Settings")
        )
        if self.used is None:
            return tr(
                "Today's {name} cannot be kept without both prices. Set them in {where}.",
                name=self.name,
                where=where,
            )
        if self.used >= self.limit:
            return tr(
                "Today's {name} is used up. Raise it in {where}, or wait for tomorrow.",
                name=self.name,
                where=where,
            )
        if self.used + self.held_back >= self.limit:
            return tr(
                "Today's {name} may be used up, since calls that gave no count are taken at "
                "their worst. Raise it in {where}, or wait for tomorrow.",
                name=self.name,
                where=where,
            )
        if self.unacknowledged:
            return tr(
                "A call today gave no count, so what is left of the {name} is UNKNOWN. "
                "Acknowledge it on the Usage page to carry on.",
                name=self.name,
            )
        return None

    @property
    def is_near(self) -> bool:
        return self.used is not None and self.used >= self.limit * WARN_AT


class Budgets(RecordFile[BudgetNotes]):
    cost_of_setting_aside = marked("Today's UNKNOWN calls must be acknowledged again.")

    def __init__(self, storage: Storage, settings: Settings, trend: TrendFile) -> None:
        super().__init__(
            storage,
            storage.layout / "desktop/budgets.json",
            BudgetNotes,
            BudgetNotes.model_construct(),
        )
        self._settings = settings
        self._trend = trend

    def today(self, limits: Limits) -> list[DailyBudget]:
        costs = {
            name: it
            for name, it in limits.providers.items()
            if it.daily_cost_budget_usd is not None
        }
        if limits.daily_token_budget is None and not costs:
            return []
        day, unknown, acknowledged = (
            self._trend.day(day_of(now_ms())),
            self._unknown(),
            self._notes().acknowledged,
        )
        open_ = {name: max(calls - acknowledged.get(name, 0), 0) for name, calls in unknown.items()}
        held = {name: it.held_back or HeldBack() for name, it in day.by_provider.items()}
        budgets = []
        if (limit := limits.daily_token_budget) is not None:
            calls = sum(it.unmetered_calls for it in day.by_provider.values())
            most = sum(it.input + it.output for it in held.values())
            used = day.input + day.output
            budgets.append(
                DailyBudget(None, limit, used, calls, sum(open_.values()), held_back=most)
            )
        for name, own in costs.items():
            share = day.by_provider.get(name) or ProviderDay(input=0, output=0)
            back = held.get(name, HeldBack())
            budgets.append(
                DailyBudget(
                    name,
                    own.daily_cost_budget_usd or 0,
                    own.cost(share.input, share.output),
                    share.unmetered_calls,
                    open_.get(name, 0),
                    held_back=own.cost(back.input, back.output) or 0,
                )
            )
        return budgets

    def in_workspace(self, directory: str | None) -> list[DailyBudget]:
        users = self.today(self._settings.config().limits)
        here = self.today(self._settings.config(directory).limits)
        return [
            it if it in users else replace(it, workspace=display_name(directory or ""))
            for it in here
        ]

    def everywhere(self) -> list[DailyBudget]:
        budgets: list[DailyBudget] = []
        for directory in (None, *self._settings.trust.read_or_empty()):
            with suppress(KxenError):  # Whatever cannot be read has a finding of its own.
                budgets += self.in_workspace(directory)
        return list(dict.fromkeys(budgets))

    def check_room(self, directory: str | None, provider: str) -> None:
        for budget in self.in_workspace(directory):
            if budget.provider in (None, provider) and budget.refusal:
                raise OverBudget(budget.refusal)

    def new_warnings(self, limits: Limits) -> list[str]:
        """Return the warnings not given yet. Each is given once a day."""
        with self._guard:
            notes = self._notes()
            near = [it for it in self.today(limits) if it.is_near and it.name not in notes.warned]
            if near:
                self.set(**dict(notes) | {"warned": [*notes.warned, *(it.name for it in near)]})
        return [
            tr(
                "Today's {name} is {value:.0%} used.",
                name=it.name,
                value=min((it.used or 0) / (it.limit or 1), 1),
            )
            for it in near
        ]

    def findings(self) -> list[Finding]:
        is_closed = any(budget.unacknowledged for budget in self.everywhere())
        return super().findings() + ([self._unknown_finding()] if is_closed else [])

    def _unknown_finding(self) -> Finding:
        unknown = self._unknown()
        effect = tr("The budget goes on from what is known, so it may be overspent.")
        return self._storage.finding(
            FindingKind.UNKNOWN,
            self._trend.path,
            tr(
                "Calls today that may have been billed but gave no count: {count}.",
                count=sum(unknown.values()),
            ),
            Remedy(
                "acknowledge",
                tr("Acknowledge and Carry On"),
                partial(self._acknowledge, unknown),
                effect,
            ),
            headline=tr("What is left of today's budget is UNKNOWN"),
            safe=tr("Nothing more is sent against that budget until you carry on."),
        )

    def _acknowledge(self, unknown: dict[str, int]) -> Resolved:
        """Acknowledge only the UNKNOWN calls that the user was told of."""
        with self._guard:
            self.set(**dict(self._notes()) | {"acknowledged": unknown})
        self._storage.feed.publish(TroubleChanged())
        return Resolved(tr("The budget is open again."))

    def _unknown(self) -> dict[str, int]:
        """Count each provider's UNKNOWN calls that have no worst case."""
        shares = self._trend.day(day_of(now_ms())).by_provider.items()
        calls = {
            name: it.unmetered_calls - (it.held_back or HeldBack()).calls for name, it in shares
        }
        return {name: it for name, it in calls.items() if it > 0}

    def _notes(self) -> BudgetNotes:
        today, notes = day_of(now_ms()), self.read_or_empty()
        return notes if notes.day == today else BudgetNotes(day=today)
