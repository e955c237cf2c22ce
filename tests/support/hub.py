import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CHRONOGLOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


_WHEN = "2023-01-01T00:00:00.000Z"


def _discussions(name, pulls):
    common = {"createdAt": _WHEN, "status": "open", "isPullRequest": True}
    common["repo"] = {"name": name, "type": "model"}
    listed = [
        {"num": number, "title": pull.title, "author": {"name": pull.author}, **common}
        for number, pull in enumerate(pulls, 1)
    ]
    return {"count": len(listed), "start": 0, "discussions": listed}


def _commits(pull):
    common = {"authors": [], "date": _WHEN, "title": "", "message": ""}
    return [{"id": commit, **common} for commit in (pull.commit, pull.parent)]


class _HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        hub.requests.append(path)
        owner, model, action, revision, *file = (
            path.removeprefix("/api/models").strip("/").split("/") + [""] * 3
        )
        name, file = f"{owner}/{model}", "/".join(filter(None, file))
        status, body = hub.failure or 404, b"{}"
        if action == hub.hangs_on:
            hub.closing.wait()
            # With no answer the client would retry, and close the session of a later test.
            self.send_error(404)
            return
        pulls = hub.pull_requests.get(name, [])
        pull = next((each for each in pulls if each.commit == revision), None)
        commit = pull.commit if pull else hub.commit
        unlisted = hub.lists_only_main and not file and revision != "main"
        if name in hub.models and not hub.failure and not unlisted:
            folder, status = pull.folder if pull else hub.models[name], 200
            if action == "discussions":
                answer = _discussions(name, pulls)
            elif action == "commits":
                answer = _commits(pulls[int(revision.rpartition("%2F")[2]) - 1])
            else:
                files = [{"rfilename": f.name, "size": f.stat().st_size} for f in folder.iterdir()]
                answer = {"id": name, "sha": commit, "siblings": files}
            body = (folder / file).read_bytes() if file else json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", f'"{sha1(body).hexdigest()}"')
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch, empty_cache):
    """A model hub on loopback. It serves `models` (id to folder), or the status `failure`.

    `pull_requests` has, by id, a list of objects with a title, author, commit, parent and folder.
    `hangs_on` is a kind of request, such as "discussions", that is never answered.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), _HubHandler)
    server.models, server.requests, server.failure, server.commit = {}, [], None, "a" * 40
    server.lists_only_main, server.pull_requests = False, {}
    server.hangs_on, server.closing = None, threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "downloads"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("chronoglot.model.runtime.hub._outages", {})
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture(scope="session", autouse=True)
def no_large_model():
    """A test that reaches the real SmolLM3 through `auto` would download 6 GB."""
    from chronoglot.model.translation.instruct import engine

    def refuse_large(ref):
        shape = shape_of(ref)
        if shape.parameters > 10**9:
            pytest.fail(f"This test would load {ref.name}. Name a small translator.")
        return shape

    shape_of = engine.shape_of
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "shape_of", refuse_large)
        yield
