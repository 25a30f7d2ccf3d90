"""This tab covers appearance, behaviour, the network, and `config.toml` itself."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit

from kxen_desktop.engine.models.network import set_certificates, set_proxy
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.file_links import EDITORS
from kxen_desktop.ui.language import NAMES
from kxen_desktop.ui.recovery.trouble import show_in_folder
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.captions import captioned
from kxen_desktop.ui.widgets.cards import Card, CardRow, titled
from kxen_desktop.ui.widgets.fields import ChoiceField, TextField
from kxen_desktop.ui.widgets.layouts import column


class GeneralTab(Tab):
    appearance_chosen = Signal(object)

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        settings, prefer = context.root.settings, self.edits.change_preferences
        looks = [
            (self.tr("Follow the system"), "system"),
            (self.tr("Light"), "light"),
            (self.tr("Dark"), "dark"),
        ]
        self.appearance = ChoiceField(self.tr("Appearance"), looks)
        languages = [(self.tr("Follow the system"), "system")]
        languages += [(name, code) for code, name in NAMES.items()]
        self.language = ChoiceField(self.tr("Language"), languages)
        ways = [
            (self.tr("Steers it at its next step"), ""),
            (self.tr("Waits its turn"), "queue"),
            (self.tr("Stops the reply"), "interrupt"),
        ]
        self.during_reply = ChoiceField(self.tr("A message sent during a reply"), ways)
        editors = [
            (self.tr("The viewer"), "viewer"),
            *((it[0], key) for key, it in EDITORS.items()),
        ]
        self.editor = ChoiceField(self.tr("A link to a file opens in"), editors)
        self.notify = QCheckBox()
        self.notify.setAccessibleName(self.tr("System notifications"))
        proxies = [
            (self.tr("The system's"), "system"),
            (self.tr("None"), "none"),
            (self.tr("Another"), "manual"),
        ]
        self.proxy = ChoiceField(self.tr("Proxy"), proxies)
        self.proxy_url = TextField(self.tr("Proxy address"), "http://proxy.example.com:8080")
        self.certificates = TextField(
            self.tr("Further certificates"), self.tr("The path of a PEM file")
        )
        self.patience = self.number(
            self.tr("Seconds to wait for a silent server"),
            "180",
            lambda it: partial(prefer, stall_timeout_seconds=it or 180),
            least=1,
        )
        self.retries = self.number(
            self.tr("Times to repeat a request that failed"),
            "10",
            lambda it: partial(prefer, retries=10 if it is None else min(int(it), 1_000)),
        )
        self._proxy_address = captioned(self.proxy_url)
        show = Button(self.tr("Show in Folder"))
        self.config = CardRow("config.toml", "", show)
        window = Card(
            CardRow(self.appearance.accessibleName(), "", self.appearance),
            CardRow(self.language.accessibleName(), "", self.language),
            CardRow(self.during_reply.accessibleName(), "", self.during_reply),
            CardRow(self.editor.accessibleName(), "", self.editor),
            CardRow(
                self.notify.accessibleName(),
                self.tr("When a run ends while you are elsewhere."),
                self.notify,
            ),
        )
        network = Card(
            CardRow(
                self.tr("Proxy"),
                self.tr("Never used for this computer or a local address."),
                self.proxy,
                below=self._proxy_address,
            ),
            CardRow(
                self.certificates.accessibleName(),
                self.tr("The system's own are always trusted."),
                below=self.certificates,
            ),
            CardRow(
                self.patience.accessibleName(),
                self.tr("Raise it for a slow local model."),
                self.patience,
            ),
            CardRow(
                self.retries.accessibleName(),
                self.tr("Ten take about ten minutes. Each may be billed."),
                self.retries,
            ),
        )
        column(
            titled(self.tr("Window"), "", window),
            titled(self.tr("Network"), "", network),
            titled(self.tr("By hand"), "", Card(self.config)),
            on=self,
        )
        self.appearance.committed.connect(self.appearance_chosen)
        self.language.committed.connect(lambda it: self.save(partial(prefer, language=it)))
        self.during_reply.committed.connect(
            lambda it: self.save(partial(self.edits.choose_send_when_running, it))
        )
        self.editor.committed.connect(lambda it: self.save(partial(prefer, editor=it)))
        self.notify.clicked.connect(lambda it: self.save(partial(prefer, system_notifications=it)))
        self.proxy.committed.connect(lambda it: self.save(partial(self.edits.choose_proxy, it)))
        self.proxy_url.committed.connect(lambda it: self.save(partial(set_proxy, settings, it)))
        self.certificates.committed.connect(
            lambda it: self.save(partial(set_certificates, context.root, it))
        )
        show.clicked.connect(lambda: show_in_folder(settings.config_file.path))

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        config, network = snapshot.config, snapshot.network
        self.appearance.show_choice(snapshot.preferences.appearance)
        self.language.show_choice(snapshot.preferences.language)
        self.editor.show_choice(snapshot.preferences.editor)
        self.during_reply.setEnabled(config is not None)
        self.during_reply.show_choice(config.send_when_running if config else None)
        self.notify.setChecked(snapshot.preferences.system_notifications)
        self.proxy.show_choice(network.proxy)
        self._proxy_address.setVisible(network.proxy == "manual")
        self.proxy_url.show_text(network.proxy_url)
        modes = QLineEdit.EchoMode
        self.proxy_url.setEchoMode(
            modes.PasswordEchoOnEdit if "@" in network.proxy_url else modes.Normal
        )
        self.certificates.show_text(network.certificates)
        self.retries.show_number(snapshot.preferences.retries)
        self.patience.show_number(snapshot.preferences.stall_timeout_seconds)
        hint = self.tr("Edits count at once, and your comments are kept.")
        if inert := config.inert_keys() if config else []:
            hint += "\n" + self.tr("These keys are kept, but have no effect here: {keys}.").format(
                keys=", ".join(inert)
            )
        self.config.set_hint(hint)
