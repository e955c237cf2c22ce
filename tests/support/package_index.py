"""A package index on loopback. As a proxy, it also plays whichever host has torch's CPU build."""

import contextlib
import http.server
import io
import ssl
import threading
import zipfile

import trustme


def wheel(name, version, requires=(), files=None):
    """Its file's name and its bytes."""
    about = f"{name}-{version}.dist-info"
    metadata = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    metadata += ["Provides-Extra: clues", "Provides-Extra: evaluate"]
    members = {
        **(files or {f"{name}.py": ""}),
        f"{about}/METADATA": "\n".join(["Metadata-Version: 2.1", *metadata, ""]),
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{about}/RECORD"
    members[record] = "".join(f"{path},,\n" for path in [*members, record])
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for path, text in members.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = 0o100755 << 16
            archive.writestr(member, text)
    return f"{name}-{version}-py3-none-any.whl", content.getvalue()


class _Index(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self):
        if not self.server.cpu_wheels:
            self.send_error(502)
            return
        self.send_response(200)
        self.end_headers()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server.authority.issue_cert(self.path.partition(":")[0]).configure_cert(context)
        with context.wrap_socket(self.connection, server_side=True) as tunnel:
            _Index(tunnel, self.client_address, self.server)
        self.close_connection = True

    def do_GET(self):
        wheels = self.server.cpu_wheels if "/cpu/" in self.path else self.server.wheels
        name = self.path.rstrip("/").rpartition("/")[2].replace("%2B", "+")
        links = (f'<a href="{each}">{each}</a>' for each in wheels if each.startswith(f"{name}-"))
        body = wheels.get(name) or "".join(links).encode()
        self.send_response(200 if body else 404)
        self.send_header("Content-Type", "application/zip" if name in wheels else "text/html")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def package_index(folder, wheels, cpu_wheels):
    """Gives the variables that keep pip and uv to it. With no `cpu_wheels`, that host is down."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), _Index)
    server.wheels, server.cpu_wheels, server.authority = (
        dict(wheels),
        dict(cpu_wheels),
        trustme.CA(),
    )
    server.authority.cert_pem.write_to_path(folder / "authority.pem")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    try:
        yield {
            "PIP_INDEX_URL": f"{url}/simple",
            "PIP_CONFIG_FILE": "/dev/null",
            "UV_DEFAULT_INDEX": f"{url}/simple",
            "UV_NO_CONFIG": "1",
            "UV_NO_CACHE": "1",
            "HTTPS_PROXY": url,
            "SSL_CERT_FILE": str(folder / "authority.pem"),
        }
    finally:
        server.shutdown()
        server.server_close()
