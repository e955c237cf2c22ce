import datetime as dt
import json
import os
import subprocess
import sys

import pytest
from support.dam_story import chronoglot
from support.faults import undated

from chronoglot.pipelines import cli

# `sample` stands in for a command that says everything there is to say, and then ends by ENDING.
TALKATIVE = r"""
import logging, sys, threading, warnings
from chronoglot.pipelines.cli import console, main, sample
from chronoglot.schemas.errors import ChronoglotError

def run(args):
    log = logging.getLogger("chronoglot")
    console._PLAIN_STATUS_SECONDS = -1
    log.debug("Reading (3 s)", extra={"status": True})
    log.warning("é\x1b[2J\u2028\udcff\nWarning: [b]forged", extra={"code": "stale", "topic": "dam"})
    logging.warning("a library's record")
    warnings.warn("a library's warning")
    print("a library's\nprint", file=sys.stderr)
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()
    ENDING

sample.run = run
status = main(["sample", "story", *sys.argv[1:]])
assert sys.stderr is sys.__stderr__
print("rich" in sys.modules)
sys.exit(status)
"""
FAILING = 'raise ChronoglotError("it\\nfailed")'
ESCAPED = "é\\x1b[2J\\u2028\\udcff"


def talk(*flags, ending=FAILING, stderr=subprocess.PIPE):
    return subprocess.run(
        [sys.executable, "-c", TALKATIVE.replace("ENDING", ending), *flags],
        stdout=subprocess.PIPE,
        stderr=stderr,
        encoding="utf-8",
        env=os.environ | {"TZ": "IST-5:30", "PYTHONUTF8": "1"},
    )


def objects(log):
    found = [json.loads(line) for line in log.splitlines()]
    assert all(dt.datetime.fromisoformat(each.pop("time")).tzinfo for each in found)
    return found


def test_with_no_terminal_each_line_has_its_time_and_rich_is_not_imported():
    done = talk()
    assert undated(done.stderr) == [
        "Reading (3 s)",
        f"Warning: {ESCAPED}",
        "  Warning: [b]forged",
        "chronoglot: error: it",
        "  failed",
    ]
    assert done.stderr.split()[0].endswith("+05:30")
    assert (done.returncode, done.stdout) == (1, "False\n")


def test_json_is_one_object_a_line():
    warning = f"{ESCAPED}\nWarning: [b]forged"
    assert objects(talk("--log-format", "json").stderr) == [
        {"level": "info", "message": "Reading (3 s)"},
        {"level": "warning", "message": warning, "code": "stale", "topic": "dam"},
        {"level": "error", "message": "it\nfailed"},
    ]


@pytest.mark.parametrize(("log_format", "read"), [("text", undated), ("json", objects)])
def test_verbose_adds_libraries_and_tracebacks_in_the_same_format(log_format, read):
    said = str(read(talk("--verbose", f"--log-format={log_format}").stderr))
    for part in ("s record", "s warning", "print", "ZeroDivisionError", "ChronoglotError: it"):
        assert part in said


def test_an_unexpected_error_keeps_its_traceback_and_the_format():
    done = talk("--log-format=json", ending="{}['key']")
    last = objects(done.stderr)[-1]
    assert (done.returncode, last["message"]) == (1, "Unexpected KeyError: 'key'")
    assert ", in run" in last["traceback"]


@pytest.mark.parametrize(("given", "status"), [(None, 0), (3, 3)])
def test_the_command_gives_the_exit_status(given, status):
    assert talk(ending=f"return {given}").returncode == status


def test_a_terminal_gets_no_times():
    screen, terminal = os.openpty()
    talk(stderr=terminal)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as file:
        shown = b""
        while b"failed" not in shown:
            shown += file.read(1000)
    assert b"Warning: [b]forged" in shown
    assert b"\x1b[33m" in shown
    assert b"+05:30" not in shown


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_every_command_reports_a_wrong_call_as_json(command, capsys):
    assert chronoglot(command, "--log-format", "json") == 2
    [error] = objects(capsys.readouterr().err)
    assert error["level"] == "error"
    assert "required" in error["message"]


@pytest.mark.parametrize(("flags", "read"), [((), objects), (("--log-format=text",), undated)])
def test_a_config_file_sets_the_format_of_its_own_faults(tmp_path, capsys, flags, read):
    (config := tmp_path / "night.toml").write_text('colour = "blue"\nlog-format = "json"')
    assert chronoglot("timeline", "--config", config, *flags) == 2
    [error] = read(capsys.readouterr().err)
    assert "colour: unknown setting" in str(error)


def test_a_beam_table_adds_nothing_to_the_log(tmp_path):
    (config := tmp_path / "night.toml").write_text(
        'inputs = "none.jsonl"\noutput = "out"\ntarget = "en"\nlog-format = "json"\n'
        'method = "single"\nsummarizer = "textrank-bm25"\n[beam]\nrunner = "DirectRunner"'
    )
    command = [sys.executable, "-m", "chronoglot.pipelines", "timeline", "--config", config]
    said = objects(subprocess.run(command, capture_output=True, text=True).stderr)
    assert "none.jsonl" in said[-1]["message"]
    assert "apitools" not in str(said)


def test_a_faulty_settings_file_fails_the_status_that_it_names(tmp_path):
    (last := tmp_path / "out.dossier/status.json").parent.mkdir()
    last.write_text('{"status": "ok"}')
    (config := tmp_path / "night.toml").write_text(
        'output = "out"\nmetrics = "night.prom"\ncolour = "blue"'
    )
    assert chronoglot("timeline", "--config", config) == 2
    status = json.loads(last.read_text())
    assert status["status"] == "failed"
    assert "colour: unknown setting" in status["warnings"][0]["message"]
    assert 'run_status{output="out",status="failed"} 1.0' in (tmp_path / "night.prom").read_text()


def test_a_settings_file_that_is_no_toml_fails_the_status_that_a_flag_names(tmp_path):
    (config := tmp_path / "night.toml").write_text("output = ")
    assert chronoglot("timeline", "--config", config, "--status", tmp_path / "s.json") == 2
    assert "not valid TOML" in (tmp_path / "s.json").read_text()
    assert sorted(each.name for each in tmp_path.iterdir()) == ["night.toml", "s.json"]
