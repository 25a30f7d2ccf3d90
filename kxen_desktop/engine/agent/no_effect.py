"""This module names the settings of an agent that do nothing here.

A definition or policy may have them for kxen's sake.
"""

from collections.abc import Iterator

from kxen_desktop.engine.agent.locking import BUILT_IN
from kxen_desktop.store.agent.definition import AgentDefinition, Policy
from kxen_desktop.store.settings.mistakes import nearest, no_effect, with_guess


def definition_notes(definition: AgentDefinition) -> Iterator[str]:
    spec = definition.spec
    wanted = spec.capabilities
    keys = _not_offered("capabilities", wanted.required + wanted.optional)
    if "maxPureRetries" in spec.execution.model_fields_set:
        keys.append("maxPureRetries")
    if keys:
        yield no_effect("the agent's definition", ", ".join(keys)).text  # English


def policy_notes(policy: Policy) -> Iterator[str]:
    keys = [it for it in ("allowCodeOrchestration", "allowDynamicTools") if getattr(policy, it)]
    keys += _not_offered("allowedCapabilities", policy.allowedCapabilities or [])
    keys += _not_offered("deniedCapabilities", policy.deniedCapabilities)
    if keys:
        yield no_effect("the policy", ", ".join(keys)).text  # English


def _not_offered(key: str, names: list[str]) -> list[str]:
    unknown = (it for it in names if it not in BUILT_IN and not it.startswith("mcp__"))
    return [with_guess(f"{it} in {key}", nearest(it, BUILT_IN)) for it in unknown]  # English
