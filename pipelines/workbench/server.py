"""The workbench over HTTP, for one user on this machine."""

import datetime as dt
import logging
import os
import secrets
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from chronoglot.pipelines.workbench.actions import Action
from chronoglot.pipelines.workbench.guard import LOOPBACK, Guard
from chronoglot.pipelines.workbench.views import Views
from chronoglot.pipelines.workbench.workbench import Workbench
from chronoglot.pipelines.workbench.working_copy import OutdatedError
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.site import PAGE_FILE, WORD_FILE
from chronoglot.transforms.exports.pages import timeline_page
from chronoglot.transforms.exports.word import to_docx
from chronoglot.transforms.readers.edits_file import edits_toml

_log = logging.getLogger("chronoglot")

Body = TypeVar("Body")

_LONGEST_BODY = 100_000
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_SECONDS_TO_FINISH = 1


@dataclass(frozen=True, kw_only=True)
class _Query:
    timeline: str = ""
    line: str = ""
    day: dt.date | None = None
    article: str = ""
    at: str = ""
    question: str = ""
    within: str = ""


@dataclass(frozen=True)
class _Sentences:
    day: dt.date
    offers: list[str]


class Server:
    """It has its port once it is made, so its address works from the moment it is printed."""

    def __init__(self, workbench: Workbench, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except (OSError, OverflowError) as error:
            cause = os.strerror(error.errno or 0) if isinstance(error, OSError) else error
            raise InputError(f"--port {port}: {cause}") from error
        token, port = secrets.token_urlsafe(24), self._socket.getsockname()[1]
        self.address = f"http://{LOOPBACK}:{port}/?token={token}"
        self._bench, self._views = workbench, Views(workbench, token)
        routes = [
            Route("/", _reading(self._page)),
            Route("/state", _reading(self._state)),
            Route("/source", _reading(self._source)),
            Route("/day", _reading(self._day)),
            Route("/ask", _reading(self._ask)),
            Route("/edits.toml", _reading(self._edits)),
            Route("/files/{token}/{timeline:path}/{name}", self._file),
            Route("/change", _writing(self._change, Action), methods=["POST"]),
            Route("/translate", _writing(self._translate, _Sentences), methods=["POST"]),
        ]
        app = Starlette(routes=routes, exception_handlers=_HANDLERS)
        self._server = uvicorn.Server(
            uvicorn.Config(
                Guard(app, token, port),
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,
                proxy_headers=False,
                timeout_graceful_shutdown=_SECONDS_TO_FINISH,
            )
        )

    def run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def _page(self, query: _Query) -> Response:
        return HTMLResponse(self._views.page(query.timeline))

    def _state(self, _: _Query) -> Response:
        publisher = self._bench.publisher
        state = {"publishing": publisher.is_behind, "error": publisher.error}
        return JSONResponse({"version": self._bench.version, **state})

    def _source(self, query: _Query) -> Response:
        copy = self._bench.copy(query.timeline)
        if query.line:
            return HTMLResponse(self._views.source(copy, copy.line(query.line)))
        return HTMLResponse(self._views.article(copy, _day_in(query), query.article, query.at))

    def _day(self, query: _Query) -> Response:
        copy = self._bench.copy(query.timeline)
        instead_of = copy.line(query.line) if query.line else None
        return HTMLResponse(self._views.day(copy, _day_in(query), instead_of))

    def _ask(self, query: _Query) -> Response:
        copy = self._bench.copy(query.timeline)
        return HTMLResponse(self._views.answers(copy, query.question, query.within == "all"))

    def _edits(self, _: _Query) -> Response:
        attached = {"Content-Disposition": 'attachment; filename="edits.toml"'}
        content = edits_toml(self._bench.edits)
        return Response(content, headers=attached, media_type="application/toml")

    def _file(self, request: Request) -> Response:
        """Made from the dossier, so that no address leads to a file on the disk."""
        edition = self._bench.copy(request.path_params["timeline"]).edition
        if (name := request.path_params["name"]) == PAGE_FILE:
            return HTMLResponse(timeline_page(edition))
        if name == WORD_FILE:
            report = to_docx(edition.timeline, edition.history.built)
            return Response(report, media_type=_WORD_TYPE)
        return PlainTextResponse("Not Found", 404)

    def _change(self, query: _Query, action: Action) -> Response:
        return JSONResponse({"done": self._bench.act(query.timeline, action)})

    def _translate(self, query: _Query, wanted: _Sentences) -> Response:
        copy = self._bench.copy(query.timeline)
        lines = self._bench.evidence.written(copy, wanted.day, wanted.offers)
        return JSONResponse([self._views.translation(copy, each) for each in lines])


def _reading(answer: Callable[[_Query], Response]) -> Callable[[Request], Response]:
    return lambda request: answer(_query(request))


def _writing(
    answer: Callable[[_Query, Body], Response], kind: type[Body]
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        content = b""
        async for chunk in request.stream():
            if len(content := content + chunk) > _LONGEST_BODY:
                raise InputError(
                    f"The request is longer than the limit of {_LONGEST_BODY:,} bytes."
                )
        try:
            body = msgspec.json.decode(content, type=kind)
        except (ValueError, RecursionError) as error:
            raise InputError(f"The request cannot be read: {error}") from error
        return await run_in_threadpool(answer, _query(request), body)

    return endpoint


def _query(request: Request) -> _Query:
    try:
        return msgspec.convert(dict(request.query_params), _Query)
    except msgspec.ValidationError as error:
        raise InputError(f"The address cannot be read: {error}") from error


def _day_in(query: _Query) -> dt.date:
    if not query.day:
        raise InputError("Choose a day.")
    return query.day


def _refusal(status: int) -> Callable[[Request, Exception], Response]:
    return lambda _, error: PlainTextResponse(str(error), status)


def _failure(_: Request, error: Exception) -> Response:
    message = f"Unexpected {type(error).__name__}: {error}"
    _log.error("%s", message, exc_info=error)
    return PlainTextResponse(message, 500)


_HANDLERS = {
    OutdatedError: _refusal(409),
    InputError: _refusal(400),
    ChronoglotError: _refusal(500),
    Exception: _failure,
}
