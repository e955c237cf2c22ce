"""Dataflow, as far as it goes with no service: graphs, hints and packaging."""

import shutil
import subprocess
import sys
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.stager import Stager
from support.faults import NO_MODELS, SAMPLE, chronoglot, sample_articles, write_articles
from support.gcs import BUCKET, emulator

from chronoglot.pipelines import cli
from chronoglot.pipelines.methods import METHODS
from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.schemas.errors import InputError

ROOT = Path(__file__).parents[3]
LAYERS = ("pipelines", "transforms", "model", "schemas")
GPU = "type:nvidia-l4;count:1;install-nvidia-driver"
DATAFLOW = (
    "--runner=DataflowRunner",
    "--project=example",
    "--region=europe-west1",
    f"--temp_location={BUCKET}/temp",
    "--sdk_container_image=example.org/chronoglot:cuda",
    "--sdk_location=container",
    "--job_name=nightly",
    "--dry_run",
)
INPUT, OUT = f"{BUCKET}/in/articles.jsonl", f"--output={BUCKET}/out"


@pytest.fixture(scope="module")
def cloud():
    with emulator() as running:
        running.root.write("in/articles.jsonl", SAMPLE.read_bytes())
        yield running


@pytest.fixture
def jobs(cloud, monkeypatch):
    """The graph of each job that Beam prepares for Dataflow, by the job's name."""
    graphs, run = {}, beam.Pipeline.run

    def record(pipeline, *args):
        result = run(pipeline, *args)
        if job := getattr(result, "job", None):
            graphs[job.google_cloud_options.job_name] = job.proto_pipeline
        return result

    monkeypatch.setattr(beam.Pipeline, "run", record)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    yield graphs
    assert not (cloud.root / "out").files() + (cloud.root / "store").files()


def on_gpu(graph):
    """The model stages that carry the hint. It must be on all of them, and on nothing else."""
    hinted = {
        name
        for name, environment in graph.components.environments.items()
        if GPU.encode() in environment.resource_hints.values()
    }
    steps = [each for each in graph.components.transforms.values() if not each.subtransforms]
    steps = [each for each in steps if each.environment_id]
    for step in steps:
        assert (step.environment_id in hinted) == step.unique_name.endswith("/RunModel/Apply"), step
    names = (step.unique_name for step in steps if step.environment_id in hinted)
    return {name.partition("/RunModel/")[0].rpartition("/")[2] for name in names}


@pytest.mark.parametrize("method", METHODS)
def test_the_timeline_job_with_each_method(jobs, method):
    flags = ("--target=en,es", f"--method={method}", f"--store={BUCKET}/store")
    flags += ("--translator=apertium",)
    assert cli.main(["timeline", INPUT, OUT, *flags, f"--accelerator={GPU}", *DATAFLOW]) == 0
    assert list(jobs) == ["nightly-gather", "nightly-intake", "nightly-timeline"]
    assert on_gpu(jobs["nightly-intake"]) == set()
    assert len(on_gpu(jobs["nightly-timeline"])) >= 2


def test_annotate(jobs):
    assert cli.main(["annotate", INPUT, OUT, *DATAFLOW]) == 0
    assert list(jobs) == ["nightly-intake", "nightly-annotate"]


def test_summarize(jobs, cloud, checkpoint):
    for path in Path(checkpoint).glob("*.*"):
        cloud.root.write(f"model/{path.name}", path.read_bytes())
    job = ["summarize", INPUT, OUT, "--target=en", f"--accelerator={GPU}", *DATAFLOW]
    assert cli.main([*job, "--translator=apertium"]) == 0
    assert on_gpu(jobs["nightly-summarize"]) == {"TranslateSummaries"}
    assert cli.main([*job, f"--checkpoint={BUCKET}/model"]) == 0
    assert on_gpu(jobs["nightly-summarize"]) == {
        "TranslateArticles",
        "WriteSummaries",
        "TranslateSummaries",
    }


def test_evaluate(jobs, tmp_path, monkeypatch):
    """Its later graphs need the first one's results, so each also runs here."""
    run, dataflow = Runner.run, Runner(DATAFLOW)

    def build_for_dataflow_too(runner, step, build, parallel=False):
        run(dataflow, step, build)
        return run(runner, step, build)

    monkeypatch.setattr(Runner, "run", build_for_dataflow_too)
    write_articles(tmp_path / "set/volcano/articles.jsonl", sample_articles())
    (tmp_path / "set/volcano/timelines.jsonl").write_text('[["2024-03-04", ["An alert."]]]\n')
    grid = ("--method=single", "--summarizer=textrank-bm25")
    assert cli.main(["evaluate", str(tmp_path / "set"), f"--output={tmp_path}/out", *grid]) == 0
    intake, survey, step, score = jobs
    assert (intake, survey, score) == ("nightly-intake", "nightly-survey", "nightly-score")
    assert step.startswith("nightly-single-")


def test_a_dry_run_on_another_runner_runs_nothing(tmp_path):
    places = ("--output", tmp_path / "out", "--store", tmp_path / "store")
    done = chronoglot(
        "timeline", "--runner", "DirectRunner", SAMPLE, *NO_MODELS, *places, "--dry_run"
    )
    assert "Nothing was run or written" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--runner=DaskRunner"], "DaskRunner drops outputs"),
        (["--runner=SparklingRunner"], "Unexpected pipeline runner: SparklingRunner"),
        (["--stor=x"], "unrecognized arguments: --stor=x"),
        (["--direct_num_workers=two"], "--direct_num_workers: invalid int value: 'two'"),
        ([*DATAFLOW, "--template_location=gs://news/t"], "cannot be a template"),
        ([each for each in DATAFLOW if "temp" not in each], "needs --temp_location"),
        ([each for each in DATAFLOW if "project" not in each], "Missing required option: project"),
    ],
)
def test_wrong_options_are_refused(cloud, flags, message):
    with pytest.raises(InputError, match=message):
        Runner(flags).check()


def test_dataflow_cannot_reach_a_local_path():
    with pytest.raises(InputError, match="/data: Dataflow's workers cannot reach it"):
        Runner([*DATAFLOW, "--dry_run=false"]).check_reach([INPUT, "/data"])


def test_the_package_that_beam_stages_installs_whole(tmp_path):
    source, staging, site = (tmp_path / name for name in ("source", "staging", "site"))
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, source / layer, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    staging.mkdir()
    options = PipelineOptions([f"--setup_file={source}/setup.py", "--sdk_location=container"])
    Stager.create_job_resources(options, str(staging), log_submission_env_dependencies=False)

    [sdist] = staging.glob("*.tar.gz")
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline, f"--target={site}", sdist]
    subprocess.run(pip, check=True)
    package = site / "chronoglot"
    assert {path.relative_to(package) for path in package.rglob("*") if path.is_file()} == expected
