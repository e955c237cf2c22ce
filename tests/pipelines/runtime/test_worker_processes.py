"""What a user hears of the local runner's worker processes, alive and dead."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.faults import SAMPLE, undated

TWO_WORKERS = ["--direct_num_workers=2", "--direct_running_mode=multi_processing"]
KILLED = (
    "chronoglot: error: A worker process was killed, most likely because the machine ran out of "
    "memory. Free some, or run fewer workers with --direct_num_workers=1."
)
# `sample` stands in for a command whose pipeline does WORK on each of two workers.
JOB = f"""
import logging, os, pathlib, signal, sys, time
from chronoglot.pipelines.cli import main, sample

def work(n):
    WORK

def run(args):
    import apache_beam as beam
    from chronoglot.pipelines.runtime.runners import Runner

    build = lambda pipeline: pipeline | beam.Create(range(8)) | beam.Map(work)
    Runner({TWO_WORKERS}).run("work", build)

sample.run = run
sys.exit(main(["sample", "story", *sys.argv[1:]]))
"""
_PATIENCE = 180


@pytest.fixture
def launch(tmp_path):
    started = []

    def launch(*words):
        command = [sys.executable, *map(str, words)]
        options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        started.append(subprocess.Popen(command, cwd=tmp_path, **options))
        return started[-1]

    yield launch
    for process in started:
        for each in session_of(process):
            each.kill()


def session_of(launcher):
    """Its processes that still run, orphans included."""
    found = []
    for each in psutil.process_iter():
        try:
            if os.getsid(each.pid) == launcher.pid and each.status() != psutil.STATUS_ZOMBIE:
                found.append(each)
        except (OSError, psutil.Error):
            continue
    return found


def ending(launcher):
    log = launcher.communicate(timeout=_PATIENCE)[1]
    assert session_of(launcher) == []
    return launcher.returncode, log


def once(look):
    deadline = time.monotonic() + _PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_our_warnings_arrive_from_workers_and_nothing_else_does(launch):
    work = (
        "logging.warning('theirs'); os.write(2, b'native \\xff\\n'); n or "
        "logging.getLogger('chronoglot').warning('a\\nb', extra={'code': 'odd', 'topic': 'dam'})"
    )
    status, log = ending(launch("-c", JOB.replace("WORK", work), "--log-format=json"))
    [said] = map(json.loads, log.splitlines())
    del said["time"]
    assert said == {"level": "warning", "message": "a\nb", "code": "odd", "topic": "dam"}
    assert status == 0


def test_verbose_shows_what_a_crashed_worker_said(launch):
    work = "os.write(2, b'last words\\n'); os._exit(7)"
    status, log = ending(launch("-c", JOB.replace("WORK", work), "--log-format=json", "--verbose"))
    messages = [json.loads(line)["message"] for line in log.splitlines()]
    assert "last words" in messages
    assert messages[-1].startswith("A worker process ended with status 7.")
    assert status == 1


def test_a_workers_error_is_one_line(launch):
    status, log = ending(launch("-c", JOB.replace("WORK", "1 / 0")))
    cause = "chronoglot: error: The job failed: ZeroDivisionError: division by zero"
    assert (status, undated(log)) == (1, [cause])


def test_a_worker_killed_at_work_is_one_line_and_the_other_is_not_waited_for(launch):
    work = (
        "try: os.mkdir('first'); time.sleep(3600)\n"
        "    except FileExistsError: os.kill(os.getpid(), signal.SIGKILL)"
    )
    status, log = ending(launch("-c", JOB.replace("WORK", work)))
    assert (status, undated(log)) == (1, [KILLED])


def test_a_worker_killed_before_it_calls_in_is_one_line(launch, tmp_path):
    launcher = launch("-m", "chronoglot.pipelines", "annotate", SAMPLE, "--output=o", *TWO_WORKERS)
    workers = once(
        lambda: [each for each in session_of(launcher) if "worker_log" in str(each.cmdline())]
    )
    workers[0].kill()
    status, log = ending(launcher)
    *progress, error = undated(log)
    assert (status, error) == (1, KILLED)
    assert all(line.startswith("Reading the articles") for line in progress)
    assert not (tmp_path / "o/run.json").exists()


@pytest.mark.parametrize(
    ("send", "which"), [(os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT)], ids=["stop", "^C"]
)
def test_an_interrupt_takes_the_workers_along(launch, tmp_path, send, which):
    work = "pathlib.Path('busy').touch(); time.sleep(3600)"
    interruptible = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    launcher = launch("-c", interruptible + JOB.replace("WORK", work))
    once((tmp_path / "busy").exists)
    send(launcher.pid, which)
    status, log = ending(launcher)
    assert (status, undated(log)) == (130, ["chronoglot: error: interrupted"])
