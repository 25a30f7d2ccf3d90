"""Real MCP servers, made with the SDK: run this file for stdio, or use `RemoteServer`."""

import base64
import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from urllib.parse import parse_qsl, urlencode


def stdio(*arguments, **fields):
    return {"command": sys.executable, "args": [__file__, *map(str, arguments)], **fields}


def made_server():
    import anyio
    from mcp.server import MCPServer
    from mcp.server.mcpserver import Context

    server = MCPServer("test", log_level="CRITICAL")

    @server.tool(description="Add two numbers")
    def add(a: int, b: int) -> str:
        return str(a + b)

    @server.tool(name="read.variable")
    def variable(name: str) -> str:
        return f"{name}={os.environ.get(name)} in {Path.cwd().name}"

    @server.tool()
    async def hang() -> str:
        await anyio.sleep(600)
        return ""

    @server.tool()
    def die() -> str:
        print("last words", file=sys.stderr, flush=True)
        os._exit(1)

    @server.tool()
    def family() -> str:
        child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
        return f"{os.getpid()} {child.pid}"

    @server.tool()
    async def grow(context: Context) -> str:
        server.add_tool(add, name="grown")
        await context.notify_tools_changed()
        return ""

    @server.tool()
    def takes_roots(context: Context) -> str:
        return str(context.client_capabilities.roots is not None)

    return server


def misbehave(how):
    """By hand, and in the protocol's older form."""
    for line in sys.stdin:
        request = json.loads(line)
        while how == "silent":
            time.sleep(600)
        if request["method"] == "tools/call" and how == "orphaning":
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"], stdout=1)
            os._exit(1)
        while request["method"] == "tools/call" and how != "cutting":
            notice = '{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}\n'
            sys.stdout.write("x" * 99_999 if how == "endless" else f"junk\n{notice}" * 100)
            sys.stderr.write("noise" * 10_000)
        info = {"name": "a", "version": "1"}
        result = {
            "initialize": {
                "protocolVersion": "2024-11-05",
                "capabilities": {"tools": {}},
                "serverInfo": info,
            },
            "tools/list": {"tools": [{"name": "flood", "inputSchema": {}}, {"name": "bare"}]},
            "tools/call": {"content": [{"type": "text", "text": "half \ud83d"}]},
        }.get(request["method"])
        if result:
            print("A greeting")
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def describe_itself():
    """Has instructions, asks for roots if it may, and names them in its tool's description."""

    def say(**message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    for line in sys.stdin:
        request = json.loads(line)
        if request["method"] == "initialize":
            has_roots = "roots" in request["params"]["capabilities"]
            result = {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "a", "version": "1"},
                "instructions": f"Use {os.environ.get('API_TOKEN')}. " * 5_000,
            }
            say(id=request["id"], result=result)
        elif request["method"] == "tools/list":
            roots = []
            if has_roots:
                say(id="roots", method="roots/list")
                roots = json.loads(sys.stdin.readline())["result"]["roots"]
            about = {"description": json.dumps(roots), "inputSchema": {"type": "object"}}
            tools = [
                {"name": it, "execution": {"taskSupport": it}, **about}
                for it in ("optional", "required", "forbidden")
            ]
            say(id=request["id"], result={"tools": tools})


class RemoteServer:
    """Streamable HTTP at any path ending in /mcp. With `oauth`, also its authorization server."""

    def __init__(self, *, oauth=False):
        import uvicorn

        self.oauth, self.lifetime = oauth, 3600
        self.tokens, self.refresh_tokens, self.grants, self.seen = set(), set(), [], []
        self.next_answer = None  # A status, a type and a body, in place of the next call's.
        self.can_grant = True
        self._app = made_server().streamable_http_app()
        listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.url = f"{self.origin}/mcp"
        config = uvicorn.Config(
            self._serve, interface="asgi3", log_config=None, timeout_graceful_shutdown=1
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()

    def close(self):
        self._server.should_exit = True
        self._thread.join(20)

    async def _serve(self, scope, receive, send):
        from starlette.requests import Request
        from starlette.responses import Response

        if scope["type"] == "http":
            request = Request(scope, receive)
            self.seen.append((request.url.path, dict(request.headers)))
            if self.oauth and (response := await self._guard(request)):
                return await response(scope, receive, send)
            if self.next_answer and request.method == "POST":
                (status, kind, body), self.next_answer = self.next_answer, None
                return await Response(body, status, media_type=kind)(scope, receive, send)
            scope = scope | {"path": "/mcp"}
        return await self._app(scope, receive, send)

    async def _guard(self, request):
        from starlette.responses import JSONResponse, RedirectResponse

        path, origin = request.url.path, self.origin
        if "oauth-protected-resource" in path:
            return JSONResponse({"resource": self.url, "authorization_servers": [origin]})
        if "oauth-authorization-server" in path:
            names = {
                "authorization": "authorize",
                "token": "token",
                "registration": "register",
                "revocation": "revoke",
            }
            endpoints = {f"{key}_endpoint": f"{origin}/{it}" for key, it in names.items()}
            methods = ["none", "client_secret_post"]
            return JSONResponse(
                {
                    "issuer": origin,
                    "code_challenge_methods_supported": ["S256"],
                    "token_endpoint_auth_methods_supported": methods,
                    **endpoints,
                }
            )
        if path == "/register":
            return JSONResponse(await request.json() | {"client_id": "registered"}, 201)
        if path == "/authorize":
            self._asked = asked = request.query_params
            return RedirectResponse(
                f"{asked['redirect_uri']}?{urlencode({'code': 'c', 'state': asked['state']})}"
            )
        if path in ("/token", "/revoke"):
            self.grants.append(form := dict(parse_qsl((await request.body()).decode())))
            return JSONResponse(*self._grant(form)) if path == "/token" else JSONResponse({})
        if request.headers.get("authorization", "").removeprefix("Bearer ") in self.tokens:
            return None
        where = f'Bearer resource_metadata="{origin}/.well-known/oauth-protected-resource"'
        return JSONResponse({}, 401, {"WWW-Authenticate": where})

    def _grant(self, form):
        if not self.can_grant:
            return {}, 503
        if form["grant_type"] == "authorization_code":
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            is_good = (
                base64.urlsafe_b64encode(digest).decode().rstrip("=")
                == self._asked["code_challenge"]
            )
        else:
            is_good = form["refresh_token"] in self.refresh_tokens
        if not is_good:
            return {"error": "invalid_grant"}, 400
        access, refresh = (f"{it}-token-{len(self.grants)}" for it in ("access", "refresh"))
        self.tokens, self.refresh_tokens = {access}, {refresh}
        return {
            "access_token": access,
            "refresh_token": refresh,
            "token_type": "Bearer",
            "expires_in": self.lifetime,
        }, 200


def browse(url):
    """A user who agrees."""
    from urllib.request import ProxyHandler, build_opener

    with build_opener(ProxyHandler({})).open(url) as page:
        return page.read()


if __name__ == "__main__":
    if sys.argv[1:2] == ["describing"]:
        describe_itself()
    elif sys.argv[1:]:
        misbehave(sys.argv[1])
    else:
        made_server().run()
        time.sleep(600)  # As many do, it does not end when its input does.
