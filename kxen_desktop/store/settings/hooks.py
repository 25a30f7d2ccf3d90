"""Hooks are the commands that `config.toml` has run around each tool call."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from kxen_desktop.language import tr
from kxen_desktop.store.base.records import Record


def _checked(matcher: str) -> str:
    try:
        re.compile(matcher)
    except re.error as error:
        raise ValueError(tr("is no regular expression ({error})", error=error)) from None
    return matcher


class Hook(Record):
    command: str = Field(min_length=1)
    matcher: Annotated[str, AfterValidator(_checked)] = ""

    def applies_to(self, tool: str) -> bool:
        return bool(re.search(self.matcher, tool))


class Hooks(Record):
    pre_tool_use: list[Hook] = Field(default_factory=list)
    post_tool_use: list[Hook] = Field(default_factory=list)

    @property
    def all(self) -> list[Hook]:
        return self.pre_tool_use + self.post_tool_use

    def then(self, more: "Hooks") -> "Hooks":
        return Hooks(
            pre_tool_use=self.pre_tool_use + more.pre_tool_use,
            post_tool_use=self.post_tool_use + more.post_tool_use,
        )
