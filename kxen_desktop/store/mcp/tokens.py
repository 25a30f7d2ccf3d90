"""This module keeps sign-ins and client secrets in `mcp-oauth.json`.

Each is bound to a scope, a name and an endpoint.
"""

import os
import sys

from pydantic import Field

from kxen_desktop.language import marked
from kxen_desktop.store.base.document import JsonDocument
from kxen_desktop.store.base.json_write import compact
from kxen_desktop.store.base.records import OmitNone, OwnRecord, Record, UInt
from kxen_desktop.store.base.storage import Storage
from kxen_desktop.store.mcp.servers import Server


class LoginDetail(OwnRecord):
    issuer: str
    resource: str | None = None
    auth_method: str | None = None
    revocation_endpoint: str | None = None


class Login(Record):
    access_token: str = Field(repr=False)
    refresh_token: str | None = Field(None, repr=False)
    expires_at: UInt | None = None  # In seconds.
    client_id: str
    client_secret: str | None = Field(None, repr=False)
    token_endpoint: str
    desktop: OmitNone[LoginDetail] = None


class Logins(JsonDocument[dict[str, Login]]):
    cost_of_setting_aside = marked("You must sign in to MCP servers again.")
    may_hold_secrets = True

    def __init__(self, storage: Storage) -> None:
        super().__init__(storage, storage.layout / "mcp-oauth.json", dict[str, Login], {})

    def of(self, server: Server) -> Login | None:
        return self.read().get(_key("v3", server))

    def put(self, server: Server, login: Login | None) -> None:
        self._put(_key("v3", server), login)

    def client_secret(self, server: Server) -> str | None:
        entry = self.read().get(_key("client", server))
        return entry.client_secret if entry else None

    def put_client_secret(self, server: Server, secret: str | None) -> None:
        """Under a key that kxen keeps and never uses, since it outlasts a sign-out."""
        entry = Login(access_token="", client_id="", client_secret=secret, token_endpoint="")
        self._put(_key("client", server), entry if secret else None)

    def secrets(self) -> list[str]:
        logins = self.read_or_empty().values()
        fields = ((it.access_token, it.refresh_token, it.client_secret) for it in logins)
        return [it for each in fields for it in each if it]

    def _put(self, key: str, login: Login | None) -> None:
        new = {key: login} if login else {}
        self.update(lambda logins: {k: it for k, it in logins.items() if k != key} | new)


def _key(kind: str, server: Server) -> str:
    scope = "personal"
    if server.scope == "project":
        on_windows = sys.platform == "win32"
        scope = "project:" + (
            server.directory if on_windows else f"hex:{os.fsencode(server.directory).hex()}"
        )
    return f"{kind}:{compact([scope, server.name, server.spec.target]).decode()}"
