"""A turn's rounds share a secure connection, which never costs a reply or a true count."""

import socket
import time
from types import SimpleNamespace

import pytest

from kxen_desktop.engine.models.network import set_certificates
from kxen_desktop.engine.turn.approvals import Decision
from kxen_desktop.providers import transport
from kxen_desktop.store.sessions.endings import Outcome
from tests.support.certificates import self_signed
from tests.support.data import connect, spent
from tests.support.model_server import Call, Finish, Hold, ModelServer

LOOK = Call("glob", pattern="*")
WRITE = Call("write", path="a.txt", content="a")


@pytest.fixture
def server(root, tmp_path, protocol, monkeypatch):
    for name in ("_TAIL_SECONDS", "_IDLE_SECONDS"):  # A busy machine must not decide the outcome.
        monkeypatch.setattr(transport, name, 30)
    tls, pem, _ = self_signed(tmp_path)
    set_certificates(root, str(pem))
    connect(root, (running := ModelServer(tls)).url, protocol)
    yield running
    running.close()


def connections(server):
    return len({it.connection for it in server.chats})


def test_the_rounds_of_a_turn_share_one_connection(root, server, send):
    server.script(LOOK, Finish())
    server.script(Call("glob", pattern="*.py"), Finish())
    assert send().answered
    assert (len(server.chats), connections(server), spent(root)[2]) == (3, 1, 0)
    assert send().answered
    assert connections(server) == 2


def test_a_server_that_hangs_up_between_rounds_costs_nothing(root, server, send, answers):
    def hang_up():
        server.chats[0].connection.shutdown(socket.SHUT_RDWR)
        return Decision("allow")

    answers.append(hang_up)
    server.script(WRITE, Finish())
    assert send().answered
    assert (len(server.chats), connections(server), spent(root)[2]) == (2, 2, 0)


def test_a_request_that_reaches_nobody_is_not_unknown(root, server, send, answers):
    def go_away():
        server.close()
        server.chats[0].connection.shutdown(socket.SHUT_RDWR)
        return Decision("allow")

    answers.append(go_away)
    server.script(WRITE, Finish())
    assert send().outcome is Outcome.FAILED
    assert spent(root)[2] == 0


def test_an_idle_connection_is_not_trusted(server, send, monkeypatch):
    monkeypatch.setattr(transport, "_IDLE_SECONDS", 0)
    server.script(LOOK, Finish())
    assert send().answered
    assert connections(server) == 2


def test_a_connection_is_not_trusted_after_the_computer_has_slept(
    server, send, answers, monkeypatch
):
    def sleep():
        woken = SimpleNamespace(monotonic=time.monotonic, time=lambda: time.time() + 3600)
        monkeypatch.setattr(transport, "time", woken)
        return Decision("allow")

    answers.append(sleep)
    server.script(WRITE, Finish())
    assert send().answered
    assert connections(server) == 2


def test_a_stream_that_stays_open_after_its_end_holds_nothing_up(root, server, send, monkeypatch):
    monkeypatch.setattr(transport, "_TAIL_SECONDS", 0.05)
    server.script(LOOK, Finish(), hold := Hold(600))
    assert send().answered
    assert not hold.released.is_set()
    assert (connections(server), spent(root)[2]) == (2, 0)


def test_stop_cuts_a_connection_that_was_kept(server, send_and_stop):
    server.script(LOOK, Finish())
    server.script("So", hold := Hold(600))
    assert send_and_stop(hold.reached).outcome is Outcome.INTERRUPTED
    assert connections(server) == 1
