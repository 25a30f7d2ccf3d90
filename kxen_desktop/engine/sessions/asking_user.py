"""The tool `ask_user` lets the model put a question with choices, and wait for the answer."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.engine.turn.parts import Plugin, Tools
from kxen_desktop.frozen import frozen
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.tools.interface import Arguments, Effect, Question, Step, Tool, ToolContext

_UNANSWERED = "Nobody answered. Take the safest choice, and say which you took."  # English


class ChoiceArguments(Arguments):
    question: str = Field(min_length=1, max_length=1_000)
    choices: list[Annotated[str, Field(min_length=1, max_length=200)]] = Field(
        default_factory=list, max_length=6
    )


@frozen
class AskingUser(Plugin):
    ask: Callable[[Question], Decision]

    def tools(self, mode: object) -> Tools:
        about = (  # English
            "Ask the user what only they can decide, with your best choice first. "
            "They can also answer in their own words."
        )
        return [Tool("ask_user", about, ChoiceArguments, self._prepare, "question")]

    def _prepare(self, arguments: ChoiceArguments, context: ToolContext) -> Step:
        """It asks here, so that a crash while it waits leaves a call that was not run."""
        choices = tuple(map(well_formed, arguments.choices))
        decision = self.ask(
            Question(Effect.CHOICE, well_formed(arguments.question), "", choices=choices)
        )
        context.cancel.check()
        if decision.verdict == "timeout":
            context.cancel.cancel()  # The turn never goes on past a question on a timer.
        if not (decision.allows and decision.note):
            raise Invalid(_UNANSWERED)
        return Step(lambda: decision.note)
