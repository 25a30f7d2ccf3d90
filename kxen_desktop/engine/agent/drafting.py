"""This module reads an agent's definition from YAML, or has a model draft it."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.agent.locking import BUILT_IN
from kxen_desktop.engine.models.metering import Spending
from kxen_desktop.engine.models.paid_query import PaidQuery
from kxen_desktop.engine.services import Services
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.store.agent.definition import AgentDefinition, Policy
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import validate_record
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.config import PLANNING_ROLE

_DRAFTING = (
    "Define an agent that will carry out the user's task with nobody watching. Ask for the fewest "
    "capabilities that will do, from: {offered}. Reply with nothing but YAML of this shape.\n\n"
    "apiVersion: kxen.ai/v1alpha1\nkind: DCPAgent\nmetadata: {{name: short_name}}\nspec:\n"
    '  objective: "…"\n  instructions: ["…"]\n  successCriteria: ["…"]\n'
    "  capabilities: {{required: [read], optional: []}}"
)


class _Loader(yaml.SafeLoader):
    """This loader reads YAML as kxen does.

    `no`, `12:30` and `2026-03-01` are text, and no key may come twice.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012 (PyYAML's own way)
        first: [it for it in found if it[0].endswith(":null")]
        + [("tag:yaml.org,2002:int", re.compile(r"(?:0|-?[1-9]\d*)$"))]
        for first, found in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) != len(node.value):
            raise Invalid(f"a key comes twice from line {node.start_mark.line + 1} on")
        return mapping


def parse_definition(text: str) -> AgentDefinition:
    try:
        return validate_record(AgentDefinition, yaml.load(text, _Loader))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        raise Invalid(f"line {line} is not valid YAML") from None


def draft(
    services: Services, session: SessionMeta, task: str, policy: Policy, cancel: CancelToken
) -> AgentDefinition:
    models = services.models.with_fallbacks(PLANNING_ROLE, session)
    if not models:
        raise ModelError(Problem.NO_MODEL)
    system = _DRAFTING.format(offered=", ".join(filter(policy.permits, BUILT_IN)))
    query = PaidQuery(services.meter, services.models, session, system, task, cancel)
    answer = query.ask_first_of(models, Spending(), services.root.feed).text
    fenced = re.search(r"^```\w*\n(.*)^```", answer, re.DOTALL | re.MULTILINE)
    try:
        return parse_definition(fenced[1] if fenced else answer)
    except Invalid as error:
        raise Invalid(f"The drafted agent is not valid ({error}). Give one with --agent.") from None
