"""This module reads a server as `mcp.json` describes it, or as pasted from a README."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import field
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field

from kxen_desktop.disk.paths import display_path
from kxen_desktop.frozen import frozen
from kxen_desktop.language import tr
from kxen_desktop.store.base.command_line import split_command
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.base.json_read import parse_value, validate_record
from kxen_desktop.store.base.records import Record
from kxen_desktop.store.base.secret_values import is_random, is_secret_label, secrets_in_words
from kxen_desktop.store.base.text import well_formed
from kxen_desktop.store.knowledge.concepts import Scope
from kxen_desktop.store.settings.endpoints import is_web_address

Policy = Literal["allow", "ask", "deny"]
Json = dict[str, Any]

# Only these are copied from a paste: a field that we do not know may hold a secret.
PUBLIC = ("type", "transport", "command", "args", "cwd", "disabled", "url")
PUBLIC_OAUTH = ("clientId", "callbackPort", "scopes", "authServerMetadataUrl")
_NAME = re.compile(r"(?!.*__)[A-Za-z0-9_-]{1,32}")
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*[\s\S]*?\*/|,(?=\s*[}\]])')
_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_UNKNOWN_VARIABLE = re.compile(r"\$\{(?:env:)?([A-Z][A-Z0-9_]*|\w+:[^-}][^}]*)\}")
_OAUTH_NAMES = {"clientid": "clientId", "clientsecret": "clientSecret"}
# Without these a server would lack its settings, or offer tools that the user has switched off.
_WITHOUT_EFFECT = ("envFile", "environment", "disabledTools", "excludeTools", "includeTools")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


class OAuthOptions(Record):
    client_id: str | None = Field(None, alias="clientId")
    client_secret: str | None = Field(None, alias="clientSecret", repr=False)
    callback_port: int | None = Field(None, alias="callbackPort", ge=0, le=65535)
    scopes: str | None = None
    metadata_url: str | None = Field(None, alias="authServerMetadataUrl")


class ServerSpec(Record):
    type: str | None = None
    transport: str | None = None
    command: str | None = None
    args: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    cwd: str | None = None
    disabled: bool = False
    url: str | None = None
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    oauth: OAuthOptions | None = None

    @property
    def target(self) -> str:
        """Return what the server's secrets are bound to.

        An address is normalised as browsers and kxen do it.
        """
        from pydantic import AnyHttpUrl  # Late: it costs a twentieth of the start.

        return str(AnyHttpUrl(self.url)).partition("#")[0] if self.url else self.command or ""

    @property
    def secrets(self) -> list[str]:
        """Return the values with a secret's name or shape, wherever they stand."""
        found = secrets_in_words([self.url or "", *map(expanded, self.args)])
        for name, written in (self.env | self.headers).items():
            value = expanded(written).removeprefix("Bearer ")
            found += [value] if is_secret_label(name) or is_random(value) else []
            found += secrets_in_words([value])
        return found

    def with_texts(self, change: Callable[[str], str]) -> "ServerSpec":
        """Apply `change` to each value that may hold a variable."""
        texts = {name: it and change(it) for name, it in self if name in ("command", "cwd", "url")}
        env = {name: change(it) for name, it in self.env.items()}
        return self.model_copy(update=texts | {"args": list(map(change, self.args)), "env": env})

    def unknown_variable(self) -> str | None:
        """Return a variable that nothing gives a value, as it is written."""
        texts = (
            self.command,
            self.cwd,
            self.url,
            *self.args,
            *self.env.values(),
            *self.headers.values(),
        )
        found = _UNKNOWN_VARIABLE.finditer(expanded(" ".join(filter(None, texts))))
        own = {name for name, it in self.env.items() if "${" not in expanded(it)}
        return next((it[0] for it in found if it[1] not in own), None)

    @property
    def suits_kxen(self) -> bool:
        """It would refuse its whole file over an address, and run the others wrongly."""
        addresses = filter(None, (self.url, self.oauth.metadata_url if self.oauth else None))
        has_variable = any("${" in it for it in (self.command or "", self.url or "", *self.args))
        return not (self.disabled or self.cwd or has_variable) and all(
            it.lower().startswith("https://") and is_web_address(it) for it in addresses
        )


@frozen
class Server:
    name: str
    scope: Scope
    directory: str  # Where it runs. For a project's, also whose it is.
    spec: ServerSpec  # With its secrets.
    problem: str = ""  # Why it cannot be started.
    policies: dict[str, Policy] = field(default_factory=dict, compare=False)  # "" is every tool.

    @property
    def needs_approval(self) -> bool:
        return self.scope == "project" and bool(self.spec.command)

    @property
    def digest(self) -> str:
        """Return a digest of exactly what an approval holds for."""
        spec = self.spec
        identity = [self.directory, self.name, spec.command, spec.args, spec.env, spec.cwd]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()

    def policy(self, tool: str) -> Policy:
        return self.policies.get(tool) or self.policies.get("") or "ask"


def expanded(text: str) -> str:
    return _VARIABLE.sub(
        lambda it: os.environ.get(it[1]) or (it[0] if it[2] is None else it[2]), text
    )


def replaced(replacements: dict[str, str], text: str) -> str:
    if not replacements:
        return text
    return re.sub("|".join(map(re.escape, replacements)), lambda it: replacements[it[0]], text)


def with_places(text: str, directory: str) -> str:
    """Fill in the variables by which VS Code and Cursor name folders."""
    folder = Path(display_path(directory))
    places = {
        "workspaceFolder": folder,
        "workspaceRoot": folder,
        "workspaceFolderBasename": folder.name,
        "userHome": Path.home(),
        "pathSeparator": os.sep,
    }
    return _VARIABLE.sub(lambda it: str(places.get(it[1], it[0])), text)


def spec_of(name: str, fields: object) -> ServerSpec:
    if not _NAME.fullmatch(name):
        raise Invalid(tr("a name may have 32 letters, digits, - and single _"))
    spec = validate_record(ServerSpec, tidied(fields) if isinstance(fields, dict) else fields)
    if unused := next((it for it in _WITHOUT_EFFECT if (spec.model_extra or {}).get(it)), None):
        raise Invalid(tr("{field} has no effect here; remove it", field=unused))
    if bool(spec.command) == bool(spec.url):
        raise Invalid(tr('it needs either "command" or "url"'))
    if (kind := spec.type or spec.transport) not in (None, "stdio" if spec.command else "http"):
        raise Invalid(tr("the type {kind!r} is not supported; use stdio or http", kind=kind))
    if "\0" in "".join(
        [spec.command or "", spec.cwd or "", *spec.args, *spec.env, *spec.env.values()]
    ):
        raise Invalid(tr("its command holds a NUL character"))
    for header, value in spec.headers.items():
        if not (_HEADER_NAME.fullmatch(header) and value.isascii() and value.isprintable()):
            raise Invalid(
                tr("the header {header!r} holds a character that it may not", header=header)
            )
    try:
        if spec.url and "@" in urlsplit(spec.target).netloc:
            raise Invalid(tr("its address may not hold a user name"))
    except ValueError:
        raise Invalid(tr("its address must start with https:// or http://")) from None
    return spec


def pasted_servers(text: str, name: str = "") -> dict[str, Json]:
    """Read servers pasted in the shapes of Claude, Cursor and VS Code.

    The text may have comments, or no outer braces.
    """
    text = well_formed(text).strip().lstrip("\ufeff").removeprefix("```json").strip("`\n ,")
    for _ in range(2):  # A comment can stand between a comma and its bracket.
        text = _STRING_OR_EXTRA.sub(lambda it: it[1] or "", text).strip()
    found = parse_value((f"{{{text}}}" if text.startswith('"') else text).encode())
    for wrapper in ("mcp", "mcpServers", "servers"):
        inner = found.get(wrapper) if isinstance(found, dict) else None
        if isinstance(inner, dict) and not {"command", "url"} & inner.keys():
            found = inner
    if (
        name
        and isinstance(found, dict)
        and any(isinstance(found.get(it), str) for it in ("command", "url"))
    ):
        found = {name: found}
    if not (
        found and isinstance(found, dict) and all(isinstance(it, dict) for it in found.values())
    ):
        raise Invalid(tr('It should name each server: {{"mcpServers": {{"name": {{…}}}}}}'))
    return {name: tidied(fields) for name, fields in found.items()}


def typed_server(name: str, line: str) -> dict[str, Json]:
    """Read a server from an address, or from a command that may begin with variables."""
    if not name:
        raise Invalid(tr("Give the server a name."))
    if re.match(r"https?://", line := well_formed(line)):
        return {name: {"type": "http", "url": line}}
    environment, words = split_command(line)
    command, *arguments = words or [""]
    return {name: {"command": command, "args": arguments, "env": environment}}


def tidied(fields: Json) -> Json:
    fields = {"url" if key in ("serverUrl", "httpUrl") else key: it for key, it in fields.items()}
    if "enabled" in fields and str(fields["enabled"]).lower() not in ("true", "1"):
        fields["disabled"] = True
    for key in ("type", "transport"):
        if re.fullmatch(r"streamable[-_]?http", str(fields.get(key)), re.IGNORECASE):
            fields[key] = "http"
    if isinstance(request := fields.get("requestInit"), dict) and "headers" in request:
        fields.setdefault("headers", request["headers"])
    if isinstance(oauth := fields.get("oauth") or fields.get("auth"), dict):
        fields["oauth"] = {
            _OAUTH_NAMES.get(key.lower().replace("_", ""), key): it for key, it in oauth.items()
        }
        if isinstance(scopes := oauth.get("scopes"), list):
            fields["oauth"]["scopes"] = " ".join(map(str, scopes))
    if isinstance(environment := fields.get("env"), dict):
        fields["env"] = {
            key: it if isinstance(it, str) else json.dumps(it) for key, it in environment.items()
        }
    return fields
