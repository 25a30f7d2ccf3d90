"""This tab lists the hosted agents, and offers those that are installed or can be."""

from functools import partial

from kxen_desktop.cancel import Cancelled, CancelToken
from kxen_desktop.disk.errors import KxenError
from kxen_desktop.engine.hosting.installing import install
from kxen_desktop.engine.hosting.known import KnownAgent, known_agents
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.document import DocumentChanged
from kxen_desktop.store.hosting.agents import HostedAgent
from kxen_desktop.store.root import DataRoot
from kxen_desktop.ui import display
from kxen_desktop.ui.auto_refresh import AutoRefresh
from kxen_desktop.ui.context import AppContext
from kxen_desktop.ui.hosting.edit_dialog import AgentDialog
from kxen_desktop.ui.hosting.sign_in import SignInDialog
from kxen_desktop.ui.importing.followed import FollowedHistories
from kxen_desktop.ui.settings.snapshot import SettingsSnapshot
from kxen_desktop.ui.settings.tab import Tab
from kxen_desktop.ui.widgets.buttons import Button
from kxen_desktop.ui.widgets.cards import Act, ActionCard, Card, CardRow, Line, titled
from kxen_desktop.ui.widgets.dialogs import confirm
from kxen_desktop.ui.widgets.fields import ChoiceField
from kxen_desktop.ui.widgets.layouts import column


@frozen
class _Agents:
    added: list[HostedAgent]
    offered: list[tuple[KnownAgent, str | None]]  # With the command, if it is installed.
    default: str | None


def _read(root: DataRoot) -> _Agents:
    try:
        added = root.hosted_agents.all()
    except KxenError:  # It is a finding, and adding one names it.
        added = []
    others = [it for it in known_agents() if it.name not in (one.name for one in added)]
    return _Agents(
        added, [(it, it.installed_command()) for it in others], root.hosted_agents.default
    )


class AgentsTab(Tab):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._installing: dict[str, CancelToken] = {}
        self._added: dict[str, HostedAgent] = {}
        self.add_button = Button(self.tr("Add Another…"), "plus")
        self.agents, self.followed = ActionCard(), FollowedHistories(context)
        self.default = ChoiceField(self.tr("New sessions are answered by"), [])
        column(
            titled(
                self.tr("Agents"),
                self.tr(
                    "Run another agent here, on its own subscription. Its work is saved, can be "
                    "rewound, and counts in Usage. It keeps its own sandbox and rules in place of "
                    "Kxen's, and starts only in a workspace that you trust."
                ),
                self.agents,
                Card(CardRow(self.default.accessibleName(), "", self.default)),
                tools=(self.add_button,),
            ),
            self.followed,
            on=self,
        )
        read = partial(_read, context.root)
        self._refresh = AutoRefresh(context, self, DocumentChanged, lambda: read, self._show)
        self.add_button.clicked.connect(lambda: AgentDialog(context, None, self).open())
        choose = context.edits.hosting.choose_default
        self.default.committed.connect(lambda it: self.save(partial(choose, it or None)))
        context.closing.connect(self._stop_installing)

    def show_snapshot(self, snapshot: SettingsSnapshot) -> None:
        """This tab reads for itself, since looking for programs is slow."""

    def _show(self, found: _Agents) -> None:
        self._added = {it.name: it for it in found.added}
        lines = [*map(self._line_of, found.added), *(self._offer(*it) for it in found.offered)]
        self.agents.show_lines(lines)
        self.default.offer([(self.tr("Built in"), ""), *((it, it) for it in self._added)])
        self.default.show_choice(found.default or "")

    def _line_of(self, agent: HostedAgent) -> Line:
        context, name, hint = self.context, agent.name, display.one_line(agent.command, 120)
        if agent.missing:
            hint = self.tr("It needs a value for {names}.").format(names=", ".join(agent.missing))
        acts = (
            Act(self.tr("Sign In…"), lambda: SignInDialog(context, name, self).open()),
            Act(
                self.tr("Change…"),
                lambda: AgentDialog(context, self._added[name], self).open(),
                "pencil",
            ),
            Act(self.tr("Remove"), partial(self._remove, name), "trash"),
        )
        return Line(name, hint, acts)

    def _offer(self, agent: KnownAgent, command: str | None) -> Line:
        if installing := self._installing.get(agent.name):
            return Line(
                agent.name, self.tr("Installing…"), [Act(self.tr("Cancel"), installing.cancel)]
            )
        if command:
            add = partial(self.context.edits.hosting.add_agent, agent.name, command, {})
            hint = self.tr("It is installed on this computer.")
            return Line(agent.name, hint, [Act(self.tr("Add"), partial(self.save, add))])
        hint = self.tr("npm installs {package} into a folder of Kxen's own.")
        act = Act(self.tr("Install"), partial(self._install, agent))
        return Line(agent.name, hint.format(package=agent.package), [act])

    def _install(self, agent: KnownAgent) -> None:
        def end(result: object) -> None:
            del self._installing[agent.name]
            self._refresh.request()
            if isinstance(result, str):
                self.save(partial(self.context.edits.hosting.add_agent, agent.name, result, {}))
            elif not isinstance(result, Cancelled):
                self.failed.emit(str(result))

        if agent.name not in self._installing:
            cancel = self._installing[agent.name] = CancelToken()
            work = partial(install, self.context.root, agent, cancel)
            self.context.tasks.run(work, owner=self, done=end, failed=end)
            self._refresh.request()

    def _stop_installing(self) -> None:
        for cancel in self._installing.values():
            cancel.cancel()

    def _remove(self, name: str) -> None:
        confirm(
            self,
            self.tr("Remove {name}?").format(name=name),
            self.tr("Its sessions stay, and so do the program and its sign-in."),
            self.tr("Remove"),
            partial(self.save, partial(self.context.edits.hosting.remove_agent, name)),
        )
