"""Beam's options, and running one pipeline with them."""

import argparse
import contextlib
import logging
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import apache_beam as beam
from apache_beam.metrics.metric import MetricsFilter
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.runner import PipelineResult

from chronoglot.pipelines.runtime.garbage import rare_collections
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.transforms.beam_internals import connect_to_emulator, share_job_server
from chronoglot.transforms.counters import NAMESPACE
from chronoglot.transforms.local_workers import LocalRunner

_log = logging.getLogger("chronoglot")

# Beam warns when it stops a job server, which it does at exit, below the run's own last line.
logging.getLogger("apache_beam.utils.subprocess_server").addHandler(logging.NullHandler())

_ERROR_LINE = re.compile(
    r"^(?:Caused by: )?([\w.$]*?)(\w*(?:Error|Exception)): (.+)$", re.MULTILINE
)
_WHILE_RUNNING = re.compile(r"\s*\[while running '.*", re.DOTALL)
_OUR_ERRORS = {"InputError": InputError, "ChronoglotError": ChronoglotError}
_SHIPS_CODE = {"setup_file", "sdk_container_image", "extra_package", "requirements_file"}
_MOST_LOCAL_WORKERS = 8


@dataclass(frozen=True)
class Runner:
    """Where pipelines run. `flags` are Beam's own, such as --runner=FlinkRunner."""

    flags: Sequence[str] = ()
    _job_servers: dict[type, object] = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        if "dask" in self.name:
            raise InputError(
                "--runner: Beam's DaskRunner drops outputs without a word. "
                "Use DirectRunner, FlinkRunner or DataflowRunner."
            )
        if "template_location" in self._given():
            raise InputError(
                "--template_location: a job is several pipelines, so it cannot be a template."
            )
        # Other runners have options of their own that the Python SDK does not know.
        if (unknown := self._unknown_flags()) and self.is_local:
            raise InputError(f"unrecognized arguments: {' '.join(unknown)}")

    @property
    def name(self) -> str:
        return self._given().get("runner", "DirectRunner").lower()

    @property
    def is_local(self) -> bool:
        return "direct" in self.name or "fnapi" in self.name

    @property
    def is_dry_run(self) -> bool:
        return "dry_run" in self._given()

    def check_reach(self, paths: Sequence[str]) -> None:
        local = [path for path in paths if "://" not in path]
        if self._is_dataflow and local:
            message = f"{local[0]}: Dataflow's workers cannot reach it. Use a gs:// path."
            if not self.is_dry_run:
                raise InputError(message)
            _log.warning("%s", message)

    def check(self) -> None:
        """Refuse options that no pipeline could run with, before anything is written."""
        given = self._given()
        # With no such place, Beam would go and create a bucket, even in a dry run.
        if self._is_dataflow and not re.match("gs://[^/]+/.", given.get("temp_location", "")):
            raise InputError("Dataflow needs --temp_location=gs://BUCKET/FOLDER.")
        if self._is_dataflow and not _SHIPS_CODE & given.keys():
            _log.warning("Workers need Chronoglot: give --sdk_container_image or --setup_file.")
        if not self.is_local:
            with self._pipeline("check"):
                unknown = self._unknown_flags()
            if unknown:
                _log.warning("Beam's Python SDK does not know %s.", " ".join(unknown))

    def options(self, step: str, parallel: bool = False) -> PipelineOptions:
        """`parallel` says that the work repays the seconds that workers take to start."""
        given, flags = self._given(), self._passed_on()
        if self.is_local:
            # Inferring the type of every inner step delays the start, and stages check their own.
            flags.append("--no_pipeline_type_check")
        workers = min(_cores(), _MOST_LOCAL_WORKERS)
        if self.is_local and parallel and workers > 1 and "direct_num_workers" not in given:
            flags += [f"--direct_num_workers={workers}", "--direct_running_mode=multi_processing"]
        if not self.is_local and "job_name" in given:
            flags.append(f"--job_name={given['job_name']}-{re.sub('[^a-z0-9]+', '-', step)}")
        # Everything that workers run is importable, and the launcher's main module is not theirs.
        return PipelineOptions(flags, save_main_session=False)

    def run(
        self, step: str, build: Callable[[beam.Pipeline], object], parallel: bool = False
    ) -> Counter[str]:
        """Run the pipeline that `build` fills, and give its counters."""
        with self._pipeline(step, parallel) as pipeline:
            build(pipeline)
            return self._counters_of(pipeline)

    def _counters_of(self, pipeline: beam.Pipeline) -> Counter[str]:
        share_job_server(pipeline.runner, self._job_servers)
        try:
            if self.is_dry_run:
                # Only Dataflow knows of dry runs. Any other runner would run the pipeline.
                _ = pipeline.run() if self._is_dataflow else pipeline.to_runner_api()
                return Counter()
            with rare_collections():
                result = pipeline.run()
                state = _wait(result)
        except Exception as error:
            # Beam wraps an interrupt that lands inside a transform, as it does any error.
            if isinstance(error.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from error
            _log.debug("The pipeline failed", exc_info=True)
            raise failure_cause(error) from error
        if state != "DONE":
            raise ChronoglotError(f"The job ended as {state}.")
        counters: Counter[str] = Counter()
        for each in result.metrics().query(MetricsFilter().with_namespace(NAMESPACE))["counters"]:
            counters[each.key.metric.name] += each.result
        return counters

    @property
    def _is_dataflow(self) -> bool:
        return "dataflow" in self.name

    @contextlib.contextmanager
    def _pipeline(self, step: str, parallel: bool = False) -> Iterator[beam.Pipeline]:
        options = self.options(step, parallel)
        if self._is_dataflow:
            connect_to_emulator()
        # DirectRunner would first download Prism, or try to and leave its folders behind.
        in_python = self.is_local and "prism_location" not in self._given()
        try:
            pipeline = beam.Pipeline(LocalRunner(options) if in_python else None, options)
        except (ValueError, ImportError) as error:
            raise InputError(" ".join(str(error).split())) from error
        try:
            yield pipeline
        finally:
            # Beam removes it only once the pipeline has run.
            shutil.rmtree(pipeline.local_tempdir, ignore_errors=True)

    def _given(self) -> dict[str, str]:
        last = {_name(flag): flag.partition("=")[2] for flag in _joined(self.flags)}
        return {name: value for name, value in last.items() if value.lower() != "false"}

    def _unknown_flags(self) -> list[str]:
        """Raises for a known flag with a wrong value."""
        flags, unknown = self._passed_on(), []

        def parse(parser: argparse.ArgumentParser) -> None:
            parser.exit_on_error = False
            try:
                unknown.extend(parser.parse_known_args(flags)[1])
            except argparse.ArgumentError as error:
                raise InputError(str(error)) from error

        if flags:
            PipelineOptions([]).get_all_options(add_extra_args_fn=parse)
        return unknown

    def _passed_on(self) -> list[str]:
        # Beam would take --dry_run=false for true.
        flags = [flag for flag in _joined(self.flags) if _name(flag) != "dry_run"]
        return [*flags, "--dry_run=true"] if self.is_dry_run else flags


def _wait(result: PipelineResult) -> str:
    try:
        return str(result.wait_until_finish())
    except KeyboardInterrupt:
        # A cluster would otherwise go on working, and charging, for a result that nobody takes.
        with contextlib.suppress(Exception):
            result.cancel()
        raise


def _name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def _joined(flags: Sequence[str]) -> list[str]:
    """["--runner", "X"] as ["--runner=X"]."""
    joined: list[str] = []
    for flag in flags:
        if joined and not flag.startswith("-") and "=" not in joined[-1]:
            joined[-1] += f"={flag}"
        else:
            joined.append(flag)
    return joined


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def failure_cause(error: Exception) -> ChronoglotError:
    """The worker's own error, out of the pages of traces that a runner wraps it in."""
    kind, message = type(error).__name__, str(error)
    if isinstance(error, ChronoglotError):
        kind = "InputError" if isinstance(error, InputError) else "ChronoglotError"
    elif lines := _ERROR_LINE.findall(message):
        # Python prints a cause before what it led to, and Java prints it after.
        python = [line for line in lines if not line[0].startswith(("java.", "org."))]
        ours = [line for line in python if line[0].startswith("chronoglot.")]
        _, kind, message = (ours or python or lines[-1:])[0]
        if ours and kind not in _OUR_ERRORS:
            kind = "ChronoglotError"
    message = " ".join(_WHILE_RUNNING.sub("", message).split())
    if kind in _OUR_ERRORS:
        return _OUR_ERRORS[kind](message)
    return ChronoglotError(f"The job failed: {kind}: {message}")
