"""This module finds which servers a workspace has.

It reads `mcp.json`, a trusted `.mcp.json`, and our own two files.

`desktop/mcp.json` holds the servers that kxen would reject, and what the user has decided about a
project's. `desktop/mcp-secrets.json` holds the `env` and `headers` of servers that were added here,
and any key that stood in their arguments or address.
"""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args

from pydantic import Field

from kxen_desktop.disk.paths import display_path
from kxen_desktop.language import marked, tr
from kxen_desktop.store.base.document import JsonDocument, RecordFile
from kxen_desktop.store.base.errors import Damaged, Invalid
from kxen_desktop.store.base.findings import Finding, Store
from kxen_desktop.store.base.records import OmitEmpty, OwnRecord, Record
from kxen_desktop.store.base.secret_values import secrets_in_words
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.knowledge.concepts import Scope
from kxen_desktop.store.mcp.draft import ServerDraft
from kxen_desktop.store.mcp.servers import (
    PUBLIC,
    PUBLIC_OAUTH,
    Json,
    Policy,
    Server,
    ServerSpec,
    expanded,
    replaced,
    spec_of,
    tidied,
    with_places,
)
from kxen_desktop.store.mcp.tokens import Logins
from kxen_desktop.store.settings.credentials import redact
from kxen_desktop.store.settings.store import Settings

_STRICTNESS: tuple[Policy, ...] = get_args(Policy)
_OTHER_SPELLINGS = ("enabled", "requestInit", "auth")  # `tidied` copies what they say.
_FORMER = "{} before its edit"  # No server can have this name.  # English
_MOST_PROJECT_BYTES = 2**20
_SHORTEST_KEY = 8


class SharedFile(Record):
    mcpServers: Json = Field(default_factory=dict)
    toolPolicies: dict[str, Policy] = Field(default_factory=dict)


class OwnFile(OwnRecord):
    servers: Json = Field(default_factory=dict)
    project_policies: dict[str, dict[str, Policy]] = Field(default_factory=dict)  # By workspace.
    approved: list[str] = Field(default_factory=list)  # Digests of projects' commands.


class Secret(Record):
    target: str
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    # By the placeholder that stands for each in the arguments or the address.
    inline: OmitEmpty[dict[str, str]] = Field(default_factory=dict, repr=False)


class SecretsFile(OwnRecord):
    servers: dict[str, Secret] = Field(default_factory=dict)


class McpSettings(Store):
    def __init__(self, storage: Storage, settings: Settings) -> None:
        layout, nothing = storage.layout, SharedFile.model_construct()
        self.shared = RecordFile(storage, layout / "mcp.json", SharedFile, nothing)
        self.own = RecordFile(
            storage, layout / "desktop/mcp.json", OwnFile, OwnFile.model_construct()
        )
        self.secrets = RecordFile(
            storage, layout / "desktop/mcp-secrets.json", SecretsFile, SecretsFile.model_construct()
        )
        self.logins = Logins(storage)
        self.lent: dict[str, Json] = {}  # An editor's servers, which are never stored.
        for file in (self.shared, self.own, self.secrets):
            file.may_hold_secrets = True
            file.cost_of_setting_aside = marked("MCP servers must be added again.")
        self.documents = self.shared, self.own, self.secrets, self.logins
        self._storage = storage
        self._settings = settings
        self._guard = threading.RLock()
        settings.paths.add(self.shared.path)  # So that an edit by hand is noticed.

    def servers(self, directory: str) -> list[Server]:
        """Return the servers.

        A project's server replaces the user's of that name. A bad one spoils no other.
        """
        shared, own = self.shared.read_or_empty(), self.own.read_or_empty()
        project = SharedFile.model_construct()
        if self._settings.trust.covers(directory):
            project = self.project_file(directory)
        found = {}
        for name, fields in (own.servers | shared.mcpServers | self.lent).items():
            server = self._server(name, "personal", directory, fields)
            users, theirs = (_policies_of(name, it.toolPolicies) for it in (shared, project))
            found[name] = replace(server, policies=_stricter(users, theirs))
        for name, fields in project.mcpServers.items():
            server = self._server(name, "project", directory, fields)
            chosen = _policies_of(name, own.project_policies.get(directory, {}))
            users, theirs = (_policies_of(name, it.toolPolicies) for it in (shared, project))
            theirs = {} if "" in chosen else _stricter(theirs, users)
            denied: dict[str, Policy] = {key: it for key, it in users.items() if it == "deny"}
            found[name] = replace(server, policies=_stricter(theirs | chosen, denied))
        return list(found.values())

    def project_file(self, directory: str, *, strictly: bool = False) -> SharedFile:
        path, nothing = Path(display_path(directory)) / ".mcp.json", SharedFile.model_construct()
        try:
            stamp = self._storage.fs.stamp(path)
            if stamp and stamp.size > _MOST_PROJECT_BYTES:
                raise Damaged(path, tr("it is larger than 1 MB"))
            # A pipe has no size, and would hang.
            return (
                JsonDocument(self._storage, path, SharedFile, nothing).read()
                if stamp and stamp.size
                else nothing
            )
        except (Damaged, OSError):
            if strictly:
                raise
            return nothing

    def mistakes(self, directory: str) -> list[str]:
        """Say why a whole file of servers is not used."""
        files: list[tuple[str, Callable[[], Record]]] = [
            (str(it.path), it.read) for it in (self.shared, self.own, self.secrets)
        ]
        if self._settings.trust.covers(directory):
            files.append((".mcp.json", partial(self.project_file, directory, strictly=True)))
        found = []
        for name, read in files:
            try:
                others = read().model_extra or {}
            except (Damaged, OSError) as error:
                found.append(tr("MCP servers are not started. {cause}", cause=error))
                continue
            if key := next((it for it in others if _holds_a_server({it: others[it]})), None):
                found.append(
                    tr(
                        'In {file}, what stands under "{key}" is not started. '
                        'Servers belong under "mcpServers".',
                        file=name,
                        key=key,
                    )
                )
        return found

    def add(self, servers: dict[str, Json]) -> None:
        """Add servers. Their secrets go first, so that no server is ever there without them."""
        specs = {name: _checked(name, fields) for name, fields in servers.items()}
        with self._guard:
            self._check_free(servers)
            for name, spec in specs.items():
                self._add(name, spec, servers[name])

    def draft_of(self, server: Server) -> ServerDraft:
        with self._guard:
            written, secret = self._written(server.name), Secret(target="")
            with suppress(Invalid):
                secret = self._secret_of(server.name, spec_of(server.name, written)) or secret
            client_secret = self.logins.client_secret(server)
        whole = dict(written)
        for key, stored in (("env", secret.env), ("headers", secret.headers)):
            if stored:
                whole[key] = stored | written.get(key, {})
        if secret.inline:
            spec = spec_of(server.name, written).with_texts(partial(replaced, secret.inline))
            whole |= _only(dict(spec), ("args", "url"))
        if client_secret:
            whole["oauth"] = {"clientSecret": client_secret} | (written.get("oauth") or {})
        long_ones = [it for it in server.spec.secrets if len(it) >= _SHORTEST_KEY]
        return ServerDraft(server, written, whole, [*secret.inline.values(), *long_ones])

    def rewrite(self, draft: ServerDraft, name: str, edited: Json) -> None:
        """Save an edited draft. The old command or address keeps its secrets until it is gone."""
        old, fields = draft.server, draft.restored(edited)
        spec = _checked(name, fields)
        if spec.url and draft.used_in(edited) and not draft.has_address(spec.url):
            raise Invalid(
                tr("A new address gets none of the stored secrets. Retype or delete them.")
            )
        with self._guard:
            self._check_free({name} - {old.name})
            if self._written(old.name) != draft.written:
                raise Invalid(
                    tr(
                        "{name} was changed by something else, so it is left as it is.",
                        name=old.name,
                    )
                )
            former = _FORMER.format(old.name)
            with suppress(Invalid):
                if secret := self._secret_of(old.name, spec_of(old.name, draft.written)):
                    self.secrets.set(servers=self.secrets.read().servers | {former: secret})
            if name != old.name:
                policies = self.shared.read().toolPolicies
                copies = {
                    f"{name}.{tool}" if tool else name: it
                    for tool, it in _policies_of(old.name, policies).items()
                }
                self.shared.set(toolPolicies=policies | copies)
            keys = draft.used_in([edited.get("args"), edited.get("url")])
            self._add(name, spec, fields, keys, _left_as_written(draft.written, fields))
            new = self._server(name, "personal", old.directory, self._written(name))
            if new.spec.target == old.spec.target:
                self.logins.put(new, self.logins.of(old))
            if name != old.name:
                self.remove(old)
            elif new.spec.target != old.spec.target:
                self.logins.put(old, None)
                self.logins.put_client_secret(old, None)
            self.secrets.set(servers=_without(self.secrets.read().servers, former))

    def remove(self, server: Server) -> None:
        """Remove a server with its secrets and its sign-in, which go last."""
        name = server.name
        with self._guard:
            shared = self.shared.read()
            policies = {
                key: it for key, it in shared.toolPolicies.items() if key.partition(".")[0] != name
            }
            self.own.set(servers=_without(self.own.read().servers, name))
            self.shared.set(mcpServers=_without(shared.mcpServers, name), toolPolicies=policies)
            self.secrets.set(
                servers=_without(self.secrets.read().servers, name, _FORMER.format(name))
            )
            self.logins.put(server, None)
            self.logins.put_client_secret(server, None)

    def set_policy(self, server: Server, tool: str, policy: Policy | None) -> None:
        """Set a tool's policy, or with no `tool` that of all the server's tools.

        A project's file is never written.
        """
        key = f"{server.name}.{tool}" if tool else server.name
        new = {key: policy} if policy else {}
        with self._guard:
            if server.scope == "personal":
                self.shared.set(toolPolicies=_without(self.shared.read().toolPolicies, key) | new)
                return
            known = self.own.read().project_policies
            here = _without(known.get(server.directory, {}), key) | new
            self.own.set(project_policies=known | {server.directory: here})

    def is_approved(self, server: Server) -> bool:
        return server.digest in self.own.read_or_empty().approved

    def set_approved(self, server: Server, approved: bool) -> None:
        with self._guard:
            others = [it for it in self.own.read().approved if it != server.digest]
            self.own.set(approved=others + [server.digest] * approved)

    def redact(self, server: Server, text: str) -> str:
        return redact(text, [*server.spec.secrets, *self.logins.secrets()])

    def recover(self) -> None:
        for document in self.documents:
            document.recover()

    def findings(self) -> list[Finding]:
        return [found for document in self.documents for found in document.findings()]

    def _check_free(self, names: Collection[str]) -> None:
        for document in self.documents:
            document.read()
        if taken := {*names} & {*self.shared.read().mcpServers, *self.own.read().servers}:
            raise Invalid(
                tr("There is a server called {name} already. Remove it first.", name=min(taken))
            )

    def _written(self, name: str) -> Json:
        fields = (self.own.read().servers | self.shared.read().mcpServers).get(name)
        return _without(tidied(fields), *_OTHER_SPELLINGS) if isinstance(fields, dict) else {}

    def _secret_of(self, name: str, spec: ServerSpec) -> Secret | None:
        stored = map(self.secrets.read_or_empty().servers.get, (name, _FORMER.format(name)))
        return next((it for it in stored if it and it.target == spec.target), None)

    def _server(self, name: str, scope: Scope, directory: str, fields: object) -> Server:
        try:
            spec = spec_of(name, fields)
        except Invalid as error:
            return Server(name, scope, directory, ServerSpec(), str(error))
        if scope == "personal" and (secret := self._secret_of(name, spec)):
            whole = {"env": secret.env | spec.env, "headers": secret.headers | spec.headers}
            spec = spec.with_texts(partial(replaced, secret.inline)).model_copy(update=whole)
        spec = spec.with_texts(partial(with_places, directory=directory))
        if spec.url and scope == "personal":
            spec = spec.model_copy(update={"url": expanded(spec.url)})
        is_off = spec.url and not self._settings.config().experimental.remote_mcp
        problem = tr("remote servers are switched off") if is_off else ""
        if variable := spec.unknown_variable():
            problem = tr("nothing gives {variable} a value", variable=variable)
        if spec.disabled:
            problem = tr('its settings say "disabled"')
        return Server(name, scope, directory, spec, problem)

    def _add(
        self,
        name: str,
        spec: ServerSpec,
        fields: Json,
        known_keys: Collection[str] = (),
        by_hand: Json | None = None,
    ) -> None:
        """What is `by_hand` stood in the server's file before, and stays there."""
        by_hand, found = by_hand or {}, secrets_in_words([spec.url or "", *spec.args])
        keys = sorted(filter(None, dict.fromkeys([*found, *known_keys])), key=len, reverse=True)
        hidden = {it: f"${{SECRET_{number}}}" for number, it in enumerate(keys, 1)}
        shown = spec.with_texts(partial(replaced, hidden))
        public = _only(fields | {"args": shown.args, "url": shown.url}, PUBLIC)
        if spec.oauth:
            public["oauth"] = _only(fields["oauth"], PUBLIC_OAUTH)
        public |= by_hand
        self.logins.put_client_secret(
            Server(name, "personal", "", spec), spec.oauth.client_secret if spec.oauth else None
        )
        env = _without(spec.env, *by_hand.get("env", ()))
        headers = _without(spec.headers, *by_hand.get("headers", ()))
        secrets = _without(self.secrets.read().servers, name)
        if env or headers or hidden:
            secrets[name] = Secret(
                target=shown.target if spec.url else spec.target,
                env=env,
                headers=headers,
                inline={placeholder: it for it, placeholder in hidden.items()},
            )
        self.secrets.set(servers=secrets)
        if not shown.suits_kxen:
            self.own.set(servers=self.own.read().servers | {name: public})
            if name in (there := self.shared.read().mcpServers):
                self.shared.set(mcpServers=_without(there, name))
            return
        shared = self.shared.read()
        self.shared.set(
            mcpServers=shared.mcpServers | {name: public},
            toolPolicies={name: "ask"} | shared.toolPolicies,  # kxen's own default is to allow.
        )
        if name in (there := self.own.read().servers):
            self.own.set(servers=_without(there, name))


def _checked(name: str, fields: Json) -> ServerSpec:
    try:
        return spec_of(name, fields)
    except Invalid as error:
        raise Invalid(f"{name}: {error}") from None


def _left_as_written(written: Json, fields: Json) -> Json:
    """Return what an edit did not change, of the fields that a paste would move or drop."""
    same = {key: it for key, it in _without(written, *PUBLIC).items() if fields.get(key) == it}
    for key in ("env", "headers"):
        if isinstance(before := written.get(key), dict):
            now = fields.get(key, {})
            same[key] = {name: it for name, it in before.items() if now.get(name) == it}
    return same


def _policies_of(name: str, policies: dict[str, Policy]) -> dict[str, Policy]:
    own = (it for it in policies.items() if it[0].partition(".")[0] == name)
    return {key.partition(".")[2]: policy for key, policy in own}


def _stricter(policies: dict[str, Policy], limits: dict[str, Policy]) -> dict[str, Policy]:
    def of(tool: str) -> Policy:
        both = (
            policies.get(tool) or policies.get("", "ask"),
            limits.get(tool) or limits.get("", "allow"),
        )
        return max(both, key=_STRICTNESS.index)

    return {tool: of(tool) for tool in policies.keys() | limits.keys()}


def _holds_a_server(value: object) -> bool:
    return isinstance(value, dict) and bool(
        {"command", "url", "serverUrl"} & value.keys() or any(map(_holds_a_server, value.values()))
    )


def _without(mapping: Json, *keys: str) -> Json:
    return {name: value for name, value in mapping.items() if name not in keys}


def _only(mapping: Json, keys: tuple[str, ...]) -> Json:
    return {key: value for key, value in mapping.items() if key in keys and value}
