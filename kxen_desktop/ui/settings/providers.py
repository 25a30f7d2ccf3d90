"""This tab shows accounts and endpoints, and keys that are elsewhere on this computer."""

from functools import partial

from PySide6.QtCore import Signal

from kxen_desktop.engine.models.connect import DEFAULT_ACCOUNT
from kxen_desktop.engine.models.key_consent import ConsentAnswer, Source
from kxen_desktop.store.settings.endpoints import kxens_objection
from kxen_desktop.ui.connect.consent import ask_consent
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.settings.snapshot import Account, SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.layouts import column


class ProvidersTab(Tab):
    connect_requested = Signal(str, str)  # A provider and an account, or empty for a new one.

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._name_of = context.engine.models.provider_name
        self._shown: object = None
        self.add_button = Button(self.tr("Add…"), "plus", "primary")
        self.accounts, self.sources = Card(), Card()
        note = self.tr("Only their names have been looked at. None is read before you say yes.")
        column(
            titled(self.tr("Accounts"), "", self.accounts, tools=(self.add_button,)),
            titled(self.tr("Keys found on this computer"), note, self.sources),
            on=self,
        )
        self.add_button.clicked.connect(lambda: self.connect_requested.emit("", ""))

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        if (shown := (snapshot.accounts, snapshot.endpoints, snapshot.sources)) == self._shown:
            return
        self._shown = shown
        none = self.tr("Add an API key, or a server that runs on this computer.")
        rows = [self._account_row(account, snapshot) for account in snapshot.accounts]
        self.accounts.set_rows(rows or [CardRow(self.tr("No model is connected"), none)])
        rows = [self._source_row(source) for source in snapshot.sources]
        self.sources.set_rows(rows or [CardRow(self.tr("None was found"), "")])

    def _account_row(self, account: Account, snapshot: SettingsSnapshot) -> CardRow:
        name = " · ".join(filter(None, (self._name_of(account.provider), account.name)))
        if account.is_login:
            return CardRow(
                name, self.tr("A subscription login of kxen's. It is kept, and not used here.")
            )
        facts = [self.tr("API key saved") if account.has_key else self.tr("No key")]
        if endpoint := snapshot.endpoints.get(account.provider):
            facts.insert(0, endpoint.base_url)
            facts += [self.tr("hidden from kxen")] * bool(kxens_objection(endpoint.base_url))
        edit, remove = Button(self.tr("Test or Edit…")), Button(self.tr("Remove…"))
        edit.clicked.connect(
            lambda: self.connect_requested.emit(account.provider, account.name or DEFAULT_ACCOUNT)
        )
        others = [
            it for it in snapshot.accounts if it.provider == account.provider and it != account
        ]
        remove.clicked.connect(
            lambda: self._remove(account, name, others, with_endpoint=bool(endpoint) and not others)
        )
        return CardRow(name, "  ·  ".join(facts), edit, remove)

    def _remove(
        self, account: Account, name: str, others: list[Account], *, with_endpoint: bool
    ) -> None:
        def remove() -> None:
            if with_endpoint:
                self.edits.remove_endpoint(account.provider)
            else:
                self.edits.remove_account(account.provider, account.name, has_key=account.has_key)

        effect = self.tr(
            "Any key of it is erased from this computer. Sessions that used it stay, "
            "and need another model."
        )
        if (
            others and account.name is None
        ):  # kxen's rule: no account means the first that there is.
            effect = self.tr(
                "Its key is erased. What used it is then billed to the account “{account}”."
            )
            effect = effect.format(account=others[0].name)
        confirm(
            self,
            self.tr("Remove {name}?").format(name=name),
            effect,
            self.tr("Remove"),
            partial(self.save, remove),
        )

    def _source_row(self, source: Source) -> CardRow:
        name = f"{source.tool} · {source.place}" if source.tool else source.place
        if source.is_only_a_login:
            return CardRow(
                name,
                self.tr(
                    "That tool's subscription login cannot be used here. Add an API key instead."
                ),
            )
        if source.answer is ConsentAnswer.YES:
            button = Button(self.tr("Revoke"))
            button.clicked.connect(
                lambda: self.save(partial(self.context.engine.consent.refuse, source))
            )
            hint = self.tr(
                "Copied to the {provider} account “{account}”. Revoking removes the copy."
            )
        else:
            button = Button(self.tr("Use…"))
            then = partial(self.connect_requested.emit, source.provider, source.account)
            button.clicked.connect(lambda: ask_consent(self.context, self, source, then))
            hint = (
                self.tr("You said no.")
                if source.answer is ConsentAnswer.NO
                else self.tr("May hold a key for {provider}.")
            )
        return CardRow(
            name,
            hint.format(provider=self._name_of(source.provider), account=source.account),
            button,
        )
