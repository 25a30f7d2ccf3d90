import json

import pytest

from kxen_desktop.disk.errors import KxenError
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.mcp.servers import pasted_servers
from kxen_desktop.store.mcp.tokens import Login
from tests.support.data import read_json, write

LOCAL = {"command": "run", "args": ["--token", "hush-1"], "env": {"A": "hush-2", "B": "hush-3"}}
REMOTE = {
    "url": "https://one.example/mcp?key=hush-1",
    "headers": {"Authorization": "Bearer hush-2"},
    "oauth": {"clientId": "me", "clientSecret": "hush-3"},
}


@pytest.fixture
def only(root, workspace):
    def server():
        (found,) = root.mcp.servers(str(workspace))
        return found

    return server


@pytest.fixture
def edit(root, only):
    def change(old="", new="", name="a"):
        draft = root.mcp.draft_of(only())
        assert "hush" not in draft.text + repr(draft)
        root.mcp.rewrite(draft, name, pasted_servers(draft.text.replace(old, new), name)[name])

    return change


def test_secrets_stay_private_until_they_are_replaced(root, only, edit):
    root.mcp.add({"a": LOCAL})
    edit('"run"', '"walk"')
    edit("--token", "-t")  # Nothing tells any longer that a key follows.
    edit('"A"', '"C"')
    edit("${STORED_3}", "new")
    spec = only().spec
    assert (spec.command, spec.args) == ("walk", ["-t", "hush-1"])
    assert spec.env == {"C": "hush-2", "B": "new"}
    assert "hush" not in root.mcp.own.path.read_text()
    assert "hush-3" not in root.mcp.secrets.path.read_text()


def test_a_new_name_keeps_the_policies_and_the_sign_in(root, only, edit):
    root.mcp.add({"a": REMOTE})
    root.mcp.set_policy(before := only(), "erase", "deny")
    root.mcp.logins.put(before, login := Login(access_token="t", client_id="", token_endpoint=""))
    edit(name="b")
    after, logins = only(), root.mcp.logins
    assert (after.name, after.spec, after.policy("erase")) == ("b", before.spec, "deny")
    assert (logins.of(after), logins.client_secret(after)) == (login, "hush-3")
    assert (len(logins.read()), list(root.mcp.secrets.read().servers)) == (2, ["b"])


def test_a_new_address_gets_no_stored_secret(root, only, edit):
    root.mcp.add({"a": REMOTE})
    with pytest.raises(Invalid, match="new address"):
        edit("one.example", "two.example")
    edit("${STORED_1}", "renewed")
    assert (only().spec.url[-7:], only().spec.headers) == ("renewed", REMOTE["headers"])
    root.mcp.rewrite(root.mcp.draft_of(only()), "a", {"url": "https://two.example"})
    assert (only().spec.headers, root.mcp.logins.read()) == ({}, {})


def test_what_was_written_by_hand_stays_where_kxen_reads_it(root, edit):
    fields = {"command": "run", "env": {"A": "hush"}, "later": {"b": "hush"}}
    write(root.mcp.shared.path, json.dumps({"mcpServers": {"a": fields | {"type": "stdoi"}}}))
    edit("stdoi", "stdio")
    assert read_json(root.mcp.shared.path)["mcpServers"] == {"a": fields | {"type": "stdio"}}


def test_no_other_server_and_no_outside_change_is_overwritten(root, only, edit):
    root.mcp.add({"a": {"command": "run"}})
    draft = root.mcp.draft_of(only())
    edit("run", "walk")
    with pytest.raises(Invalid, match="changed by something else"):
        root.mcp.rewrite(draft, "a", {"command": "crawl"})
    draft = root.mcp.draft_of(only())
    root.mcp.add({"b": {"command": "run"}})
    with pytest.raises(Invalid, match="already"):
        root.mcp.rewrite(draft, "b", {"command": "crawl"})


def test_an_edit_that_breaks_off_leaves_the_server_its_secrets(root, only, edit, monkeypatch):
    def fail(**values):
        raise KxenError("The disk is full.")

    root.mcp.add({"a": LOCAL})
    before = only()
    with monkeypatch.context() as patch:
        patch.setattr(root.mcp.own, "set", fail)
        with pytest.raises(KxenError):
            edit('"run"', '"walk"')
    assert only() == before
    root.mcp.remove(before)
    assert root.mcp.secrets.read().servers == {}
