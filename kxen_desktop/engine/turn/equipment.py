"""These toolboxes and this guidance equip a model for its work."""

from collections.abc import Callable, Sequence
from typing import Any

from kxen_desktop.engine.models.choice import Models
from kxen_desktop.engine.turn.parts import Plugin, Tools
from kxen_desktop.engine.turn.prompt import Guidance, passages, system_passages
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.records import ModelRef
from kxen_desktop.store.settings.options import ReplyOptions
from kxen_desktop.tools.interface import Tool
from kxen_desktop.tools.toolbox import tools_for

_NO_SUCH_TOOL = "There is no such tool."  # English


@frozen
class FixedToolbox:
    models: Models
    tools: Tools

    def offered(self, model: ModelRef) -> Tools:
        return self.tools if self.models.takes_tools(model) else []

    def find(self, name: str) -> Tool[Any]:
        return named(name, self.tools)


class WorkspaceToolbox:
    """This toolbox has the built-in tools and the plugins', as far as the mode allows."""

    def __init__(
        self,
        models: Models,
        options: Callable[[], ReplyOptions],
        plugins: Sequence[Plugin],
        permits: Callable[[str], bool] = lambda name: True,
    ) -> None:
        self._models, self._options, self._plugins = models, options, plugins
        self._permits = permits
        self._more: Tools | None = None  # The plugins' tools in the latest request.

    def offered(self, model: ModelRef) -> Tools:
        mode = self._options().mode
        is_allowed = mode != "chat" and all(it.allows_tools for it in self._plugins)
        if not (is_allowed and self._models.takes_tools(model)):
            self._more = []
            return []
        self._more = self._gathered()
        return [it for it in tools_for(mode, self._more) if self._permits(it.name)]

    def find(self, name: str) -> Tool[Any]:
        """Read the mode anew, so that a change counts from the next call."""
        more = self._gathered() if self._more is None else self._more
        tool = named(name, [it for it in tools_for(None, more) if self._permits(it.name)])
        if all(it is not tool for it in tools_for(self._options().mode, more)):
            raise Invalid("The user's mode does not allow this tool.")  # English
        return tool

    def _gathered(self) -> Tools:
        mode = self._options().mode
        return [tool for plugin in self._plugins for tool in plugin.tools(mode)]


@frozen
class OwnPart(Plugin):
    """This plugin tells one model its own job, and gives it the tools that only it has."""

    brief: str
    own_tools: Tools = ()

    def tools(self, mode: object) -> Tools:
        return self.own_tools

    def guidance(self, tools: Tools) -> Guidance:
        return Guidance(passages(brief=self.brief))


def workspace_guidance(
    directory: str, options: Callable[[], ReplyOptions], plugins: Sequence[Plugin], tools: Tools
) -> Guidance:
    """Return the app's system prompt, with what each plugin adds."""
    each = [it.guidance(tools) for it in plugins]
    more = [passage for it in each for passage in it.standing]
    return Guidance(
        system_passages(directory, options(), has_tools=bool(tools), more=more),
        [passage for it in each for passage in it.timely],
        lambda source: any(it.vouches_for(source) for it in each),
        lambda prompt: [text for it in each for text in it.expand(prompt)],
    )


def named(name: str, tools: Tools) -> Tool[Any]:
    if (tool := next((it for it in tools if it.name == name), None)) is None:
        raise Invalid(_NO_SUCH_TOOL)
    return tool
