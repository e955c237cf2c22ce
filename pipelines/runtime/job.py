"""One run of a command: its pipelines, its output folder and its run.json."""

import contextlib
import datetime as dt
import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

import apache_beam as beam
import msgspec

from chronoglot.model.runtime.progress import progress_bars
from chronoglot.pipelines.runtime.private_paths import PrivatePaths
from chronoglot.pipelines.runtime.publishing import Publication
from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.pipelines.runtime.store_index import merge_indexes
from chronoglot.schemas.files import Folder, absolute
from chronoglot.schemas.runs import RUN_FORMAT
from chronoglot.schemas.site import Stamp
from chronoglot.schemas.status import Code
from chronoglot.transforms.counters import live_counts

_log = logging.getLogger("chronoglot")


class Job:
    """Pipelines write results below `staged`. They reach `output` when the job ends well.

    What is put in `report` goes into run.json.
    """

    def __init__(
        self, command: str, runner: Runner, publication: Publication, night: dt.date
    ) -> None:
        self.stamp = Stamp(dt.datetime.now(dt.UTC).replace(microsecond=0), night)
        self.publication = publication
        self.runner = runner
        self.output = publication.output
        self.staged = publication.staged
        self.work = publication.work
        self.counters: Counter[str] = Counter()
        self.report: dict[str, Any] = {
            "format": RUN_FORMAT,
            "command": command,
            "version": version("chronoglot"),
            "started": self.stamp.time.isoformat(),
            "night": night,
            "settings": {},
            "models": {},
            "counts": {},
            "warnings": [],
        }
        self.store: Folder | None = None
        self.places = PrivatePaths()
        self._seconds: Counter[str] = Counter()
        self._start = time.perf_counter()

    def run(
        self,
        step: str,
        doing: str,
        build: Callable[[beam.Pipeline], object],
        parallel: bool = False,
    ) -> None:
        """Run the pipeline that `build` fills, while the user is told what it is `doing`."""
        with self.step(step, doing):
            self.counters += self.runner.run(step, build, parallel)
            if self.store:
                merge_indexes(self.store)

    @contextlib.contextmanager
    def step(self, name: str, doing: str) -> Iterator[None]:
        start = time.perf_counter()
        with _heartbeat(doing):
            yield
        self._seconds[name] += time.perf_counter() - start  # type: ignore[assignment]

    def warn(
        self, message: str, code: Code = Code.NOTICE, topic: str = "", private: str = ""
    ) -> None:
        """What is `private` ends the message for the user, but not in run.json."""
        self.report["warnings"].append(message.replace(f"{self.output.url}/", ""))
        _log.warning("%s%s", message, private, extra={"code": code, "topic": topic or None})

    def final_report(self) -> dict[str, Any]:
        stages: dict[str, dict[str, int]] = {}
        for name, amount in sorted(self.counters.items()):
            stage, _, measure = name.partition(".")
            stages.setdefault(stage, {})[measure] = amount
        seconds = {
            stage: round(measures.pop("microseconds") / 1e6, 3)
            for stage, measures in stages.items()
            if "microseconds" in measures
        }
        elapsed = {**self._seconds, "total": time.perf_counter() - self._start}
        report = {
            **self.report,
            "seconds": seconds,
            "elapsed": {name: round(value, 3) for name, value in elapsed.items()},
            "counters": stages,
        }
        return dict(self.places.scrubbed(msgspec.to_builtins(report, enc_hook=str)))


@contextlib.contextmanager
def start_job(
    command: str,
    output: str | os.PathLike[str],
    beam_flags: Sequence[str] = (),
    night: dt.date | None = None,
) -> Iterator[Job]:
    """If the block raises, whatever `output` held stays as it was."""
    runner, folder = Runner(beam_flags), Folder(absolute(output))
    runner.check()
    runner.check_reach([folder.url])
    publication = Publication(folder)
    job = Job(command, runner, publication, night or dt.date.today())
    if runner.is_dry_run:
        yield job
        _log.info("The job's graphs were built. Nothing was run or written.")
        return
    with publication.claim():
        yield job
        if job.counters["store.damaged"]:
            job.warn(
                "The store has damaged shards, so their work was done again. "
                "`chronoglot compact` removes them.",
                Code.STORE_DAMAGED,
            )
        if used := job.counters["llm.prompt_tokens"]:
            written = job.counters["llm.completion_tokens"]
            _log.info("The language model read %s tokens and wrote %s", f"{used:,}", f"{written:,}")
        if unanswered := job.counters["llm.unanswered"]:
            asked = unanswered + job.counters["llm.answered"]
            job.warn(
                f"The language model refused or did not finish {unanswered:,} of {asked:,} "
                "answers. The next run asks for them again."
            )
        publication.publish(job.final_report())


@contextlib.contextmanager
def _heartbeat(doing: str) -> Iterator[None]:
    """Log what is going on, and then how far it has come, marked for a status line."""
    _log.info("%s", doing)
    live_counts.clear()
    done, start = threading.Event(), time.perf_counter()

    def beat() -> None:
        while not done.wait(0.5):
            latest = [f"{stage} {n:,}" for stage, n in list(live_counts.items())[-3:] if n]
            latest = progress_bars() or latest
            details = ", ".join([f"{time.perf_counter() - start:.0f} s", *latest])
            _log.debug("%s (%s)", doing, details, extra={"status": True})

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        _log.debug("", extra={"status": True})
