"""This module answers the protocol's requests. It runs on the event loop, and never blocks it."""

import asyncio
from datetime import UTC, datetime
from pathlib import Path

from acp import PROTOCOL_VERSION, Client, schema

from kxen_desktop import __version__
from kxen_desktop.cancel import CancelToken
from kxen_desktop.cli.acp.editor import EditorLink
from kxen_desktop.cli.acp.errors import HOW_TO_CONNECT, no_model
from kxen_desktop.cli.acp.open_sessions import OpenSessions
from kxen_desktop.cli.acp.options import ConfigOptions
from kxen_desktop.cli.acp.prompts import PromptBlock
from kxen_desktop.cli.acp.servers import EditorServer
from kxen_desktop.cli.acp.session import ServedSession
from kxen_desktop.disk.paths import display_path
from kxen_desktop.engine.workspace.trust import TrustReview
from kxen_desktop.store.base.errors import Invalid
from kxen_desktop.store.editors import EditorSessions
from kxen_desktop.store.root import DataRoot
from kxen_desktop.store.sessions.records import UNTITLED, SessionMeta
from kxen_desktop.store.settings.config import CHAT_ROLE

_Opened = tuple[str, schema.SessionModeState, ConfigOptions]

_PAGE = 100
# An editor drops updates for a session whose id it has not been told yet.
_AFTER_RESPONSE_SECONDS = 0.05


class ServedAgent:
    """The SDK calls these methods by name, with the fields of each request as keywords."""

    def __init__(self, user: DataRoot) -> None:
        self._user, self._stored, self._open = user, EditorSessions(user), OpenSessions()
        self._tidied = self._open.start(self._stored.tidy_up)
        self._introductions: set[asyncio.Task[None]] = set()

    def on_connect(self, client: Client) -> None:
        self._editor = EditorLink(client)

    async def close_all(self) -> None:
        for introduction in self._introductions:
            introduction.cancel()
        await self._open.close_all()

    async def initialize(
        self, client_capabilities: schema.ClientCapabilities | None = None, **_: object
    ) -> schema.InitializeResponse:
        self._editor.abilities = client_capabilities or schema.ClientCapabilities()
        settings = await self._open.start(self._user.settings.config_file.read_or_empty)
        return schema.InitializeResponse(
            protocol_version=PROTOCOL_VERSION,
            agent_info=schema.Implementation(name="kxen-agent", title="Kxen", version=__version__),
            agent_capabilities=schema.AgentCapabilities(
                load_session=True,
                prompt_capabilities=schema.PromptCapabilities(
                    image=True, audio=False, embedded_context=True
                ),
                mcp_capabilities=schema.McpCapabilities(
                    http=settings.config.experimental.remote_mcp, sse=False
                ),
                session_capabilities=schema.SessionCapabilities(
                    list=schema.SessionListCapabilities(),
                    resume=schema.SessionResumeCapabilities(),
                    close=schema.SessionCloseCapabilities(),
                    delete=schema.SessionDeleteCapabilities(),
                ),
            ),
            auth_methods=[
                schema.AuthMethodAgent(
                    id="kxen", name="Use Kxen Desktop's models", description=HOW_TO_CONNECT
                )
            ],
        )

    async def authenticate(self, **_: object) -> schema.AuthenticateResponse:
        """Look again for a model. No key passes through the editor."""
        await self._open.start(lambda: self._check_model(None))
        return schema.AuthenticateResponse()

    async def new_session(
        self, cwd: str, mcp_servers: list[EditorServer] | None = None, **_: object
    ) -> schema.NewSessionResponse:
        def create() -> _Opened:
            self._check_model(self._directory_of(cwd))
            return _opened(self._serve(*self._stored.create(Path(cwd))), mcp_servers)

        session_id, modes, options = await self._open.start(create)
        self._introduce_soon(session_id)
        return schema.NewSessionResponse(session_id=session_id, modes=modes, config_options=options)

    async def load_session(
        self, cwd: str, session_id: str, mcp_servers: list[EditorServer] | None = None, **_: object
    ) -> schema.LoadSessionResponse:
        _id, modes, options = await self._reopen(session_id, cwd, mcp_servers, replay=True)
        return schema.LoadSessionResponse(modes=modes, config_options=options)

    async def resume_session(
        self, cwd: str, session_id: str, mcp_servers: list[EditorServer] | None = None, **_: object
    ) -> schema.ResumeSessionResponse:
        _id, modes, options = await self._reopen(session_id, cwd, mcp_servers, replay=False)
        return schema.ResumeSessionResponse(modes=modes, config_options=options)

    async def list_sessions(
        self, cwd: str | None = None, cursor: str | None = None, **_: object
    ) -> schema.ListSessionsResponse:
        def read() -> schema.ListSessionsResponse:
            directory = self._directory_of(cwd) if cwd else None
            found = [it for it in self._stored.used() if directory in (None, it.directory)]
            if cursor:
                if cursor not in (ids := [it.id for it in found]):
                    raise Invalid("The list has changed. Ask for it from its start.")
                found = found[ids.index(cursor) :]
            return schema.ListSessionsResponse(
                sessions=list(map(_info, found[:_PAGE])),
                next_cursor=found[_PAGE].id if found[_PAGE:] else None,
            )

        return await self._open.start(read)

    async def close_session(self, session_id: str, **_: object) -> schema.CloseSessionResponse:
        await self._open.close(session_id)
        return schema.CloseSessionResponse()

    async def delete_session(self, session_id: str, **_: object) -> schema.DeleteSessionResponse:
        await asyncio.wait([self._tidied])
        await self._open.close(session_id)
        await self._open.in_turn(session_id, lambda _: self._stored.delete(session_id))
        return schema.DeleteSessionResponse()

    async def set_session_mode(
        self, session_id: str, mode_id: str, **_: object
    ) -> schema.SetSessionModeResponse:
        await self.set_config_option("mode", session_id, mode_id)
        return schema.SetSessionModeResponse()

    async def set_config_option(
        self, config_id: str, session_id: str, value: str | bool, **_: object
    ) -> schema.SetSessionConfigOptionResponse:
        def choose() -> ConfigOptions:
            options = self._open.get(session_id).options
            options.choose(config_id, value)
            return options.all()

        return schema.SetSessionConfigOptionResponse(config_options=await self._open.start(choose))

    async def prompt(
        self, session_id: str, prompt: list[PromptBlock], **_: object
    ) -> schema.PromptResponse:
        try:
            reason = await self._open.in_turn(
                session_id, lambda cancel: self._open.get(session_id).answer(prompt, cancel)
            )
        finally:
            await self._editor.flush()
        return schema.PromptResponse(stop_reason=reason)

    async def cancel(self, session_id: str, **_: object) -> None:
        self._open.cancel(session_id)

    async def _reopen(
        self, session_id: str, cwd: str, servers: list[EditorServer] | None, *, replay: bool
    ) -> _Opened:
        def reopen(_: CancelToken) -> _Opened:
            directory, was_open = self._directory_of(cwd), self._open.by_id.get(session_id)
            session = was_open or self._serve(self._stored.open(session_id), session_id)
            try:
                if session.directory != directory:
                    raise Invalid(f"This session works in {display_path(session.directory)}.")
                if replay:
                    session.replay()
                return _opened(session, servers)
            except BaseException:
                if not was_open:  # So that kxenctl can repair it.
                    self._open.by_id.pop(session_id).close()
                raise

        await asyncio.wait([self._tidied])  # It may hold this very session for a moment.
        opened = await self._open.in_turn(session_id, reopen)
        self._introduce_soon(session_id)
        return opened

    def _serve(self, root: DataRoot, session_id: str) -> ServedSession:
        try:
            session = ServedSession(root, session_id, self._editor, TrustReview(self._user))
        except BaseException:
            root.close()
            raise
        self._open.by_id[session_id] = session
        return session

    def _introduce_soon(self, session_id: str) -> None:
        def introduce(_: CancelToken) -> None:
            if session := self._open.by_id.get(session_id):
                session.introduce()

        async def later() -> None:
            await asyncio.sleep(_AFTER_RESPONSE_SECONDS)
            await self._open.in_turn(session_id, introduce)

        self._introductions.add(task := asyncio.create_task(later()))
        task.add_done_callback(self._introductions.discard)

    def _directory_of(self, cwd: str) -> str:
        if "\0" in cwd or not Path(cwd).is_absolute():
            raise Invalid("The working folder must be an absolute path.")
        return self._user.workspaces.canonical(Path(cwd))

    def _check_model(self, directory: str | None) -> None:
        if CHAT_ROLE not in self._user.settings.config(directory).roles:
            raise no_model()


def _opened(session: ServedSession, servers: list[EditorServer] | None) -> _Opened:
    session.lend(servers or [])
    return session.id, session.options.modes(), session.options.all()


def _info(meta: SessionMeta) -> schema.SessionInfo:
    return schema.SessionInfo(
        session_id=meta.id,
        cwd=display_path(meta.directory),
        title=None if meta.title == UNTITLED else meta.title,
        updated_at=datetime.fromtimestamp(meta.updated_at / 1000, UTC).isoformat(),
    )
