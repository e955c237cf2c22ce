"""Accounting for the records that a job left out."""

import heapq
import itertools
import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from chronoglot.pipelines.runtime.job import Job
from chronoglot.schemas.errors import ChronoglotError, InputError
from chronoglot.schemas.files import Folder
from chronoglot.schemas.runs import (
    REJECTED_FILE,
    SKIPPED_FILE,
    CorpusStatistics,
    Tally,
    input_order,
    json_line,
)
from chronoglot.schemas.status import Code

_log = logging.getLogger("chronoglot")

FAILED_RUN_REJECTS = ".chronoglot/failed-run/rejected.jsonl"
_EXAMPLES = 3
_SKIPPED = ("duplicate", "filtered")

Row = Mapping[str, Any]
"""The fields of a `LeftOut`."""


def rows_of(tallies: Iterable[Tally], *kinds: str) -> Iterator[Row]:
    """In the order of the input."""
    paths = {each.listed_in for each in tallies if each.kind in kinds}
    lists = (map(json.loads, Folder(path).lines("")) for path in paths)
    return (row for row in heapq.merge(*lists, key=input_order) if row["kind"] in kinds)


def report_counts(job: Job, statistics: CorpusStatistics, reused: int = 0) -> None:
    """Stages the lists, and tells the user. `reused` articles were not even looked up."""
    for name, kinds in ((REJECTED_FILE, ["rejected"]), (SKIPPED_FILE, _SKIPPED)):
        job.staged.write_lines(name, _public(job, rows_of(statistics.tallies, *kinds)))
    job.output.remove(FAILED_RUN_REJECTS)
    reused += job.counters["excerpt.reused"] + job.counters["split.reused"]
    counts = job.report["counts"] = statistics.counts | {"reused": reused}
    others = [f"{counts[kind]:,} {kind}" for kind in _SKIPPED if counts[kind]]
    others += [f"{reused:,} from earlier builds"] if reused else []
    details = f" ({', '.join(others)})" if others else ""
    languages = ", ".join(statistics.languages())
    _log.info("Using %s articles in %s%s", f"{counts['used']:,}", languages, details)
    if counts["rejected"]:
        job.warn(
            f"{counts['rejected']:,} of {counts['read']:,} records were rejected. "
            f"{job.output.path(REJECTED_FILE)} says why.",
            Code.REJECTED_RECORDS,
        )


def require_articles(job: Job, statistics: CorpusStatistics) -> None:
    if not (counts := statistics.counts)["used"]:
        listed = causes(job, statistics.tallies)
        raise InputError(f"No usable article among {counts['read']:,} records.{listed}")


def excess_of_rejects(rejected: int, read: int, most: float, which: str = "") -> str:
    """Empty if their share is allowed."""
    if rejected <= most * read:
        return ""
    return (
        f"{rejected:,} of {read:,} {which}records were rejected, which is more than "
        f"--max-rejected {most:g} allows."
    )


def require_few_rejects(job: Job, statistics: CorpusStatistics, most: float) -> None:
    if excess := excess_of_rejects(statistics.total("rejected"), statistics.counts["read"], most):
        raise ChronoglotError(excess + causes(job, statistics.tallies))


def causes(job: Job, tallies: Iterable[Tally]) -> str:
    """The first few records left out. The whole list is saved where it replaces no result."""

    def listed() -> Iterator[Row]:
        return itertools.chain(rows_of(tallies, "rejected"), rows_of(tallies, *_SKIPPED))

    if not (rows := list(itertools.islice(listed(), _EXAMPLES))):
        return ""
    job.output.write_lines(FAILED_RUN_REJECTS, _public(job, listed()))
    places = ((", ".join(filter(None, (row["file"], row["position"]))), row) for row in rows)
    lines = [f"{place}: {row['reason']}" for place, row in places]
    lines.append(f"All of them are listed in {job.output.path(FAILED_RUN_REJECTS)}")
    return "".join(f"\n  {line}" for line in lines)


def _public(job: Job, rows: Iterable[Row]) -> Iterator[bytes]:
    for row in rows:
        said = {name: row[name] for name in ("position", "reason", "kind")}
        file = row["file"]
        yield json_line({"file": job.places.relative(file), **said, **job.places.input_of(file)})
