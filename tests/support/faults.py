"""Running the product in a process of its own, which can be killed, paused or starved."""

import contextlib
import datetime as dt
import errno
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import pyarrow.parquet as pq
import pytest

SAMPLE = Path(str(files("chronoglot.pipelines") / "data/sample/articles.jsonl"))
TIMELINE = "calvessa-fiction/en"
FUSION = ("--target", "en", "--translator", "apertium")
NO_MODELS = ("--target", "en", "--method", "single", "--summarizer", "textrank-bm25")
CHANGES_TO_FILES = r"os\.(rename|link|symlink|remove|mkdir|rmdir) |open .*'w'"

# Children are forked from a server that has imported Beam once, and has run nothing.
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["pytest", "chronoglot.pipelines.jobs.timeline"])
_PATIENCE = 180


@dataclass
class Trap:
    """Springs just before the `nth` of Python's audit events that matches "EVENT (ARGUMENTS)".

    `action` is a signal to take, "full" for a disk with no room from then on, or "pause".
    """

    pattern: str
    action: signal.Signals | str = signal.SIGKILL
    nth: int = 1

    def __post_init__(self):
        self.reached, self.resume = _processes.Event(), _processes.Event()

    def __call__(self, event, arguments):
        if not event.startswith(("os.", "open")):
            return
        if not re.match(self.pattern, f"{event} {arguments}"):
            return
        self.nth -= 1
        if self.action == "full":
            if self.nth <= 0:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        elif self.nth == 0 and self.action == "pause":
            self.reached.set()
            self.resume.wait(_PATIENCE)
        elif self.nth == 0:
            os.kill(os.getpid(), self.action)


class Child:
    """`function(*args)` in another process. `wait` fills in `status`, `stdout` and `stderr`."""

    def __init__(self, function, *args, trap=None):
        # The trap's events must outlive the child's start.
        self._folder, self._trap = tempfile.TemporaryDirectory(), trap
        setting = (dict(os.environ), self._folder.name, trap)
        self.process = _processes.Process(target=_child, args=(*setting, function, args))
        self.process.start()
        if trap and trap.action == "pause":
            assert trap.reached.wait(_PATIENCE), self.said("stderr")

    def said(self, stream):
        with contextlib.suppress(FileNotFoundError):
            return Path(self._folder.name, stream).read_text()
        return ""

    def wait(self):
        self.process.join(_PATIENCE)
        self.process.kill()
        self.status = self.process.exitcode
        self.stdout, self.stderr = self.said("stdout"), self.said("stderr")
        self._folder.cleanup()
        return self


def _child(environment, folder, trap, function, args):
    from chronoglot.transforms.beam_internals import connect_to_emulator

    os.environ.clear()
    os.environ.update(environment)
    connect_to_emulator()
    for number, name in enumerate(("stdout", "stderr"), start=1):
        os.dup2(os.open(f"{folder}/{name}", os.O_WRONLY | os.O_CREAT), number)
    if trap:
        sys.addaudithook(trap)
    sys.exit(function(*args))


def start(*argv, trap=None):
    from chronoglot.pipelines.cli import main

    return Child(main, list(map(str, argv)), trap=trap)


def chronoglot(*argv, trap=None, status=0):
    done = start(*argv, trap=trap).wait()
    assert done.status == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def undated(log):
    """A log's lines without their times, which every one must have."""
    parts = [line.partition(" ") for line in log.splitlines()]
    assert all(dt.datetime.fromisoformat(time).tzinfo for time, _, _ in parts), log
    return [text for _, _, text in parts]


def publish(output, contents, command="timeline", links=True):
    """A run that has nothing to do but write `contents`. Gives the command line's exit status."""
    from chronoglot.pipelines.runtime.job import start_job
    from chronoglot.schemas.errors import ChronoglotError

    if not links:
        sys.addaudithook(_refuse_links)
    try:
        with start_job(command, output) as job:
            job.report["settings"]["contents"] = contents
            for name, text in contents.items():
                job.staged.write(name, text.encode())
    except ChronoglotError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def _refuse_links(event, _):
    if event in ("os.link", "os.symlink"):
        raise PermissionError(errno.EPERM, "as on a FAT drive")


def shown(output):
    """The bytes that a reader finds under each name, the hidden folder aside."""
    paths = (path for path in Path(output).rglob("*") if ".chronoglot" not in path.parts)
    return {str(path.relative_to(output)): path.read_bytes() for path in paths if path.is_file()}


def result(output):
    """What two runs must agree on: all but the run's own report, and what tells when it ran."""
    varying = ("run.json", "changes.json", "history.json", "feed.xml", ".html", ".docx", ".parquet")
    found = {name: each for name, each in shown(output).items() if not name.endswith(varying)}
    tables = {path.parent for path in Path(output).glob("*/*.parquet")}
    rows = {each.name: sorted(map(repr, pq.read_table(each).to_pylist())) for each in tables}
    assert rows
    return found | rows


def report(output):
    return json.loads(Path(output, "run.json").read_text())


def sample_articles():
    return [json.loads(line) for line in SAMPLE.read_text().splitlines()]


def write_articles(path, articles):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(article) + "\n" for article in articles))
    return path


def unshare(*namespaces):
    """The start of a command that runs in namespaces of its own, with or without root."""
    command = ["unshare", "--map-root-user", *namespaces]
    with contextlib.suppress(OSError, subprocess.CalledProcessError):
        subprocess.run([*command, "true"], check=True, capture_output=True)
        return command
    pytest.skip("needs Linux's unshare and user namespaces")


@contextlib.contextmanager
def small_disk(folder, size):
    """A real file system of `size` bytes, mounted in a namespace that ends with the block."""
    script = f'mount -t tmpfs -o size={size} tmpfs "$0" && echo mounted && exec cat'
    command = [*unshare("--mount"), "sh", "-c", script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        yield Path(f"/proc/{holder.pid}/root{folder}")
