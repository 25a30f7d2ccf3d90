"""Making the lock: a definition, read or drafted, frozen together with a policy."""

import re
from collections.abc import Hashable
from typing import Any

import yaml

from kxen_desktop.cancel import CancelToken
from kxen_desktop.engine.metering import PaidCall, Spending
from kxen_desktop.engine.run import Services
from kxen_desktop.providers.errors import ModelError, Problem
from kxen_desktop.providers.events import Event, TextDelta
from kxen_desktop.providers.request import Request, Turn
from kxen_desktop.store.agent.definition import Definition, Policy, hash_of
from kxen_desktop.store.agent.records import Lock
from kxen_desktop.store.errors import Invalid
from kxen_desktop.store.ids import now_ms
from kxen_desktop.store.json_read import validate_record
from kxen_desktop.store.records import ModelRef
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import SessionMeta
from kxen_desktop.store.settings.config import PLANNING_ROLE
from kxen_desktop.tools.toolbox import TOOLS

BUILT_IN = (*(it.name for it in TOOLS), "knowledge")
_DRAFTING = (
    "Define an agent that will carry out the user's task with nobody watching. Ask for the fewest "
    "capabilities that will do, from: {offered}. Reply with nothing but YAML of this shape.\n\n"
    "apiVersion: kxen.ai/v1alpha1\nkind: DCPAgent\nmetadata: {{name: short_name}}\nspec:\n"
    '  objective: "…"\n  instructions: ["…"]\n  successCriteria: ["…"]\n'
    "  capabilities: {{required: [read], optional: []}}"
)


class _Loader(yaml.SafeLoader):
    """As kxen reads it: `no`, `12:30` and `2026-03-01` are text, and no key comes twice."""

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


def parse_definition(text: str) -> Definition:
    try:
        return validate_record(Definition, yaml.load(text, _Loader))
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 1
        raise Invalid(f"line {line} is not valid YAML") from None


def draft(
    services: Services, session: SessionMeta, task: str, policy: Policy, cancel: CancelToken
) -> Definition:
    models, events = services.models.with_fallbacks(PLANNING_ROLE, session), list[Event]()
    if not models:
        raise ModelError(Problem.NO_MODEL)
    system = _DRAFTING.format(offered=", ".join(filter(policy.permits, BUILT_IN)))

    def ask(model: ModelRef) -> None:
        request = Request(model.model, system, [Turn("user", task)])
        endpoint = services.models.endpoint(model)
        call = PaidCall(session.id, model, endpoint, request, session.directory)
        services.meter.call_through_rate_limits(call, events.append, cancel, Spending())

    services.meter.first_that_answers(models, session.directory, ask)
    answer = "".join(it.text for it in events if isinstance(it, TextDelta))
    fenced = re.search(r"^```\w*\n(.*)^```", answer, re.DOTALL | re.MULTILINE)
    try:
        return parse_definition(fenced[1] if fenced else answer)
    except Invalid as error:
        raise Invalid(f"The drafted agent is not valid ({error}). Give one with --agent.") from None


def available(root: DataRoot, directory: str, definition: Definition, policy: Policy) -> list[str]:
    """Raises if a required capability is not."""
    servers = tuple(f"mcp__{it.name}__" for it in root.mcp.servers(directory) if not it.problem)
    wanted, given = definition.spec.capabilities, []
    for name in wanted.required + wanted.optional:
        is_offered = name in BUILT_IN or name.startswith(servers)
        if is_offered and policy.permits(name):
            given.append(name)
        elif name in wanted.required and is_offered:
            raise Invalid(f"The policy does not allow {name}, which is required.")
        elif name in wanted.required:
            raise Invalid(f"The required capability {name} is not offered.")
    return sorted(given)


def lock_of(root: DataRoot, directory: str, definition: Definition, policy: Policy) -> Lock:
    definition = policy.bounding(definition)
    return Lock(
        definition=definition,
        definitionHash=hash_of(definition),
        effectiveCapabilities=available(root, directory, definition, policy),
        policyHash=hash_of(policy),
        createdAtMs=now_ms(),
    )
