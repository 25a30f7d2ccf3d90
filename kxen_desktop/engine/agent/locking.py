"""This module makes the lock, which is a definition frozen together with a policy."""

from kxen_desktop.engine.sessions.sub_agents import SUB_AGENT_TOOL
from kxen_desktop.store.agent.definition import AgentDefinition, Policy, hash_of
from kxen_desktop.store.agent.records import Lock
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.ids import now_ms
from kxen_desktop.store.root import DataRoot
from kxen_desktop.tools.toolbox import TOOLS
from kxen_desktop.tools.websearch import WEBSEARCH, usable_engine

BUILT_IN = (*(it.name for it in TOOLS), WEBSEARCH.name, "knowledge", SUB_AGENT_TOOL)


def available(
    root: DataRoot, directory: str, definition: AgentDefinition, policy: Policy
) -> list[str]:
    """Return the wanted capabilities that are available, and raise if a required one is not."""
    servers = tuple(f"mcp__{it.name}__" for it in root.mcp.servers(directory) if not it.problem)
    wanted, given = definition.spec.capabilities, []
    for name in wanted.required + wanted.optional:
        is_offered = name in BUILT_IN or name.startswith(servers)
        if name == WEBSEARCH.name:
            is_offered = usable_engine(root) is not None
        if is_offered and policy.permits(name):
            given.append(name)
        elif name in wanted.required and is_offered:
            raise Invalid(f"The policy does not allow {name}, which is required.")
        elif name in wanted.required:
            raise Invalid(f"The required capability {name} is not offered.")
    return sorted(given)


def lock_of(root: DataRoot, directory: str, definition: AgentDefinition, policy: Policy) -> Lock:
    definition = policy.bounding(definition)
    return Lock(
        definition=definition,
        definitionHash=hash_of(definition),
        effectiveCapabilities=available(root, directory, definition, policy),
        policyHash=hash_of(policy),
        createdAtMs=now_ms(),
    )
