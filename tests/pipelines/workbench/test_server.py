"""Who is answered, and the command."""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

from support.dam_story import chronoglot


def ask(address, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request("POST" if body else "GET", path, body, headers)
    response = connection.getresponse()
    return response.status, response.read().decode(errors="replace")


def test_only_its_own_pages_with_the_token_are_answered(site, serve):
    with serve(site.output) as editor:
        address, query = editor.address, urlsplit(editor.address).query
        token, own = query.removeprefix("token="), f"http://{urlsplit(address).netloc}"
        change = (f"/change?{query}&timeline=dam/en", json.dumps({"name": "title", "text": "A"}))
        refused = [
            ask(address, "/"),
            ask(address, "/?token=%C3%A9"),
            ask(address, "/files/wrong/dam/en/timeline.html"),
            ask(address, f"/?{query}", Host="example.org"),
            ask(address, *change, Origin="http://example.org"),
            ask(address, *change, Origin="null"),
        ]
        assert [status for status, _ in refused] == [403] * 6
        assert editor.copy.timeline.title == editor.copy.built.title
        assert ask(address, *change, Origin=own) == (200, '{"done":"Set the title"}')
        assert "<title>A</title>" in ask(address, f"/files/{token}/dam/en/timeline.html")[1]
        for path in ("dam/en/timeline.json", "../articles.jsonl", "%2e%2e/site/index.html"):
            assert ask(address, f"/files/{token}/{path}")[0] in (404, 409)


def test_a_bad_request_is_refused_with_its_cause(site, serve):
    bodies = {
        "{": "cannot be read",
        '{"name": "shout"}': "no action 'shout'",
        '{"name": "write", "text": "A."}': "Choose a day",
        '{"name": "write", "day": "2031-02-30"}': "cannot be read",
        '{"name": "write", "day": "2031-05-01", "text": " "}': "The text is empty",
        '{"name": "write", "day": "2031-05-01", "text": "A.", "url": "javascript:a"}': "http://",
        json.dumps({"name": "title", "text": "a" * 201}): "limit of 200 characters",
        json.dumps({"name": "title", "text": "a" * 100_000}): "limit of 100,000 bytes",
    }
    with serve(site.output) as editor:
        path = f"/change?{urlsplit(editor.address).query}&timeline=dam/en"
        for body, cause in bodies.items():
            status, message = ask(editor.address, path, body)
            assert (status, cause in message) == (400, True)
        assert editor.workbench.edits == ()


def test_the_command_prints_its_address_and_publishes_before_it_ends(site):
    words = [sys.executable, "-m", "chronoglot.pipelines", "open", site.output, "--no-browser"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        try:
            [address] = re.findall(
                r"http://127\.0\.0\.1:\d+/\?token=\S+$", process.stdout.readline()
            )
            path = f"/change?{urlsplit(address).query}&timeline=dam/en"
            assert (
                ask(address, path, json.dumps({"name": "drop-day", "day": "2031-05-12"}))[0] == 200
            )
        finally:
            process.send_signal(signal.SIGTERM)
    assert (process.returncode, list(site.lines())) == (0, [5, 19])


def test_a_port_that_is_taken_is_named(site, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert chronoglot("open", site.output, "--no-browser", f"--port={port}") == 2
    assert f"--port {port}: Address already in use" in capsys.readouterr().err
