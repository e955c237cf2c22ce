"""A Cloud Storage emulator on loopback, whose writes can be made to fail."""

import contextlib
import functools
import http.server
import json
import os
import re
import threading
from urllib.parse import unquote

import pytest

# Read when Google's libraries are imported.
os.environ["NO_GCE_CHECK"] = "true"
os.environ["GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT"] = "false"

BUCKET = "gs://news"


class Emulator(http.server.HTTPServer):
    request_queue_size = 128

    def refuses(self, request):
        """Tests replace this. `request` is a write, as "METHOD PATH NAME"."""
        return False

    def download(self, name, folder):
        """Copies what lies under a prefix into a local folder."""
        for each in (self.root / name).files():
            (folder / each).parent.mkdir(parents=True, exist_ok=True)
            (folder / each).write_bytes((self.root / name).read(each))
        return folder


@contextlib.contextmanager
def emulator():
    server = pytest.importorskip("gcp_storage_emulator.server")
    pytest.importorskip("gcsfs")
    from chronoglot.schemas.files import Folder

    class Handler(server.RequestHandler):
        def write_or_refuse(self):
            # A small upload has its name in its body.
            size = int(self.headers.get("Content-Length") or 0)
            name = re.search(rb'"name": ?"([^"]*)', self.rfile.peek() if size else b"")
            request = f"{self.command} {unquote(self.path)} {name[1].decode() if name else ''}"
            if not self.server.refuses(request):
                server.Router(self).handle(self.command)
                return
            self.rfile.read(size)
            body = json.dumps({"error": {"code": 403, "message": "Quota exceeded"}}).encode()
            self.send_response(403)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_PUT = do_DELETE = write_or_refuse  # noqa: N815

    storage = server.Storage(use_memory_fs=True)
    server.buckets.create_bucket(BUCKET.removeprefix("gs://"), storage)
    with (
        Emulator(("127.0.0.1", 0), functools.partial(Handler, storage)) as running,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{running.server_port}")
        running.root = Folder(BUCKET)
        threading.Thread(target=running.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield running
        finally:
            running.shutdown()
