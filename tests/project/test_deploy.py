"""The files in deploy/, each checked by its own tool."""

import functools
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.faults import chronoglot, report, sample_articles, write_articles

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
COMMAND = Path(sys.executable).with_name("chronoglot")


def test_the_example_file_is_a_whole_night(tmp_path):
    shutil.copy(DEPLOY / "nightly.toml", tmp_path)
    for article in sample_articles():
        write_articles(tmp_path / f"articles/{article['date']}/{article['id']}.jsonl", [article])
    harbour = [each for each in sample_articles() if each["language"] == "es"]
    write_articles(tmp_path / "harbour/2024/04/all.jsonl", harbour)
    flags = ("--today=2024-05-30", "--translator=apertium")
    with (tmp_path / "nightly.toml").open("a") as file:
        file.write('[topics.chess]\nquery = "chess tournament"\n')
    done = chronoglot("timeline", "--config", tmp_path / "nightly.toml", *flags)
    assert 'chess has no timeline. No story is about "chess tournament"' in done.stderr
    built = {
        each["folder"]: each["entries"] for each in report(tmp_path / "timelines")["timelines"]
    }
    assert built.keys() == {"eruption/en", "eruption/es", "harbour/en"}
    assert built["eruption/en"] == 10
    assert all(built.values())
    assert (tmp_path / "store/chronoglot-store.json").exists()


def test_systemd_accepts_the_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    units = [tmp_path / "chronoglot.service", tmp_path / "chronoglot.timer"]
    for unit in units:
        text = (DEPLOY / unit.name).read_text()
        unit.write_text(text.replace("/opt/chronoglot/bin/chronoglot", str(COMMAND)))
    done = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    # A misspelt key is only a warning to it.
    assert (done.returncode, done.stderr) == (0, "")


@pytest.fixture(scope="module")
def run_dag(tmp_path_factory):
    airflow, home = ROOT / "build/airflow/bin/airflow", tmp_path_factory.mktemp("airflow")
    if not airflow.exists():
        pytest.skip("needs the Airflow that .ci/airflow installs")
    (home / "dags").mkdir()
    dag = (DEPLOY / "airflow_dag.py").read_text()
    (home / "dags/airflow_dag.py").write_text(dag.replace("minutes=15", "minutes=0"))

    def call(words, **variables):
        environment = os.environ | {
            "AIRFLOW_HOME": str(home),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
            **{f"AIRFLOW_VAR_CHRONOGLOT_{name.upper()}": str(v) for name, v in variables.items()},
        }
        return subprocess.run(
            [airflow, *words.split()], env=environment, capture_output=True, text=True, timeout=300
        )

    done = call("db migrate")
    assert done.returncode == 0, done.stdout + done.stderr
    return functools.partial(call, "dags test chronoglot_nightly 2025-06-01")


def test_airflow_runs_the_dag(run_dag, tmp_path):
    config = tmp_path / "a night; $HOME.toml"
    no_models = 'method = "single"\nsummarizer = "textrank-bm25"'
    config.write_text('inputs = "{date}"\noutput = "out"\ntarget = "en"\n' + no_models)
    # With --strict, a story that ended a year before the night would fail it as stale.
    late = [each | {"date": "2025-06-01"} for each in sample_articles()[-1:]]
    write_articles(tmp_path / "2025-06-01/articles.jsonl", [*sample_articles()[:-1], *late])
    done = run_dag(command=COMMAND, config=config)
    assert done.returncode == 0, done.stdout + done.stderr
    assert report(tmp_path / "out")["counts"]["used"] == 40


@pytest.mark.parametrize(("status", "tries"), [(0, 1), (1, 3), (2, 1), (3, 1)])
def test_airflow_fails_a_bad_night_and_retries_only_a_failed_run(run_dag, tmp_path, status, tries):
    stand_in = tmp_path / "chronoglot"
    stand_in.write_text(f'#!/bin/sh\necho "$@" >> "$0.calls"\nexit {status}\n')
    stand_in.chmod(0o755)
    done = run_dag(command=stand_in, config="night.toml")
    assert bool(done.returncode) == bool(status), done.stdout + done.stderr
    calls = (tmp_path / "chronoglot.calls").read_text().splitlines()
    assert calls == ["timeline --strict --config night.toml --today 2025-06-01"] * tries


def test_the_dockerfile_copies_what_exists_and_its_script_finds_the_models():
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    copies = [shlex.split(line)[1:-1] for line in lines if line.startswith("COPY ")]
    sources = {name for names in copies if not names[0].startswith("--") for name in names}
    allowed = (DEPLOY / "Dockerfile.dockerignore").read_text().split()
    assert {"pipelines", "transforms", "model", "schemas", "setup.py"} < sources
    assert all((ROOT / name).exists() and f"!{name}" in allowed for name in sources)
    flags = ("--languages=en,es", "--targets=en", "--translator=apertium")
    baked = subprocess.check_output([sys.executable, DEPLOY / "bake_models.py", *flags], text=True)
    [line] = baked.splitlines()
    assert Path(line.partition(": ")[2], "model.safetensors").exists()
