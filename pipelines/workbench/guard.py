"""Keeps other users of this machine, and other sites in the browser, out of the workbench."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


@dataclass(frozen=True)
class Guard:
    """The token is in every address. A cookie would also go to each other port of this machine."""

    app: ASGIApp
    token: str
    port: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        objection = self._objection(HTTPConnection(scope))
        app = PlainTextResponse(objection, 403) if objection else self.app
        await app(scope, receive, send_marked)

    def _objection(self, request: HTTPConnection) -> str:
        port = "" if self.port == 80 else f":{self.port}"
        host = request.headers.get("host", "")
        if host not in (f"{LOOPBACK}{port}", f"localhost{port}"):
            return "The workbench answers only at the address that it printed."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The workbench answers only its own pages."
        # A published page rewrites its query, so its preview has the token in the path.
        in_path = request.scope["path"].removeprefix("/files/").partition("/")[0]
        given = in_path or request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), self.token.encode()):
            return "Open the address that `chronoglot open` printed. Each start has a new token."
        return ""
