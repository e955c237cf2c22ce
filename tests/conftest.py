import os
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["support.browser", "support.fixtures", "support.hub"]

os.environ["NO_GCE_CHECK"] = "true"
if "PYTEST_XDIST_WORKER" in os.environ:
    # The other workers have the other cores, and threads that wait for one spin.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# `--fast` runs every test but those below, so a new test is in it until it is listed or marked
# `slow`. Patterns start at tests/. These files are not even imported:
SLOW_FILES = [
    "*/test_cuda.py",
    "model/cgs/test_joined.py",
    "model/cgs/test_shipped.py",
    "model/embedding/*",
    "model/entries/*",
    "model/translation/test_apertium.py",
    "model/translation/test_instruct.py",
    "model/translation/test_neural.py",
    "pipelines/asking/*",
    "pipelines/dossier/*",
    "pipelines/evaluation/test_evaluate_command.py",
    "pipelines/jobs/test_edits.py",
    "pipelines/jobs/test_stories.py",
    "pipelines/jobs/test_summarize_and_train.py",
    "pipelines/methods/*",
    "pipelines/runtime/test_buckets.py",
    "pipelines/runtime/test_dataflow.py",
    "pipelines/runtime/test_failed_runs.py",
    "pipelines/runtime/test_flink.py",
    "pipelines/runtime/test_store.py",
    "pipelines/runtime/test_worker_processes.py",
    "pipelines/workbench/*",
    "project/test_deploy.py",
    "project/test_examples.py",
    "project/test_install.py",
    "project/test_run_local.py",
    "transforms/exports/test_page.py",
]
# Single tests, by the name that pytest shows:
SLOW_TESTS = [
    "*::test_heideltime_*",
    "model/cgs/*::test_pretrained_embeddings_*",
    "model/clues/*::test_spacy_finds_*",
    "model/metrics/*::test_moverscore_sees_*",
    "model/metrics/*::test_classic_agrees_with_the_perl_*",
    "model/runtime/*::test_a_warm_start_*",
    "pipelines/cli/*::test_a_wrong_call_*--start 2040-*",
    "pipelines/cli/*::test_a_wrong_call_*--summarizer cgs *",
    "pipelines/cli/*::test_results_go_to_stdout_*",
    "pipelines/runtime/*::test_a_run_leaves_nothing_*",
    "transforms/*::test_each_way_gives_*",
]
# Tests that use one of these are slow too, as are those with a `skipif` for a missing program.
SLOW_FIXTURES = {"browser", "embed", "embedder", "entailment", "heideltime"}


def pytest_addoption(parser):
    parser.addoption("--fast", action="store_true", help="only quick tests that need no model")


def pytest_configure(config):
    if config.getoption("fast"):
        # So that a test which needs a real model, Apertium, Java or a browser cannot pass.
        empty = tempfile.TemporaryDirectory()
        config.add_cleanup(empty.cleanup)
        folders = ("CHRONOGLOT_CACHE", "HF_HOME", "HF_HUB_CACHE", "APERTIUM_DATADIR")
        os.environ.update(dict.fromkeys(folders, empty.name), HF_HUB_OFFLINE="1")
        sys.modules.update(jpype=None, playwright=None)


def _is_listed(path, patterns, test=""):
    name = Path(os.path.relpath(path, Path(__file__).parent)).as_posix() + test
    return any(fnmatch(name, pattern) for pattern in patterns)


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("fast") and _is_listed(collection_path, SLOW_FILES)) or None


def _is_slow(item):
    return (
        _is_listed(item.path, SLOW_TESTS, f"::{item.name}")
        or not SLOW_FIXTURES.isdisjoint(item.fixturenames)
        or any(map(item.get_closest_marker, ("slow", "skipif")))
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("fast"):
        config.hook.pytest_deselected(items=list(filter(_is_slow, items)))
        items[:] = [item for item in items if not _is_slow(item)]
    # The longest files start first, so that no core idles at the end.
    items.sort(key=lambda item: "pipelines" not in item.path.parts)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("cuda"):
        report.outcome = "failed"
        report.longrepr = f"Only CUDA tests may skip in CI: {report.longrepr}"
    return report
