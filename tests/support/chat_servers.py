"""Servers on loopback that speak OpenAI's protocol: a scripted one, and a real one."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(
                request | {"key": self.headers["Authorization"], "at": time.monotonic()}
            )
            server.open += 1
            server.most_open = max(server.most_open, server.open)
        reply = server.answer(request)
        reply = reply if isinstance(reply, dict) else {"text": reply}
        choice = {
            "message": {"content": reply.get("text"), **reply.get("message", {})},
            "finish_reason": reply.get("finish", "stop"),
        }
        body = {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 3}}
        body = json.dumps(reply.get("body", body)).encode()
        with server.lock:
            server.open -= 1
        self.send_response(reply.get("status", 200))
        for name, value in {"Content-Type": "application/json", **reply.get("headers", {})}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def scripted(answer):
    """`answer` takes the user's message, and gives a text or a dict that shapes the reply."""
    return serving(lambda request: answer(request["messages"][1]["content"]))


@contextlib.contextmanager
def serving(answer):
    """The same, but `answer` takes the whole request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answer, server.requests, server.lock = answer, [], threading.Lock()
        server.open = server.most_open = 0
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@contextlib.contextmanager
def real_server(log):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL]
    flags = ["--host=127.0.0.1", f"--port={port}", "--device=cpu", "--dtype=float32"]
    with (
        log.open("w") as file,
        subprocess.Popen([*command, *flags], stdout=file, stderr=file) as process,
    ):
        try:
            while process.poll() is None:
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.3)
            assert process.poll() is None, log.read_text()
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
