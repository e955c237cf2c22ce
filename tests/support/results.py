"""Reading an evaluation's results.parquet back."""

import os

import pyarrow as pa
import pyarrow.parquet as pq

from chronoglot.pipelines.evaluation.results import RESULTS_FORMAT, results_schema
from chronoglot.schemas.arrow import FORMAT_KEY
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import RESULT_LABELS, Result, Scores


def read_results(path: str | os.PathLike[str]) -> list[Result]:
    try:
        table = pq.read_table(path)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path}: cannot be read as Parquet: {error}") from error
    version = (table.schema.metadata or {}).get(FORMAT_KEY, b"")
    if version.isdigit() and int(version) > RESULTS_FORMAT:
        raise InputError(
            f"{path}: results of format {int(version)} are newer than this version of Chronoglot "
            f"reads (format {RESULTS_FORMAT}); upgrade Chronoglot"
        )
    if not version or table.schema.names != results_schema().names:
        raise InputError(f"{path}: not a table of evaluation results")
    return [
        Result(**{label: row.pop(label) for label in RESULT_LABELS}, scores=_computed(row))
        for row in table.to_pylist()
    ]


def _computed(scores: Scores) -> Scores:
    return {
        key: _computed(value) if isinstance(value, dict) else value
        for key, value in scores.items()
        if value is not None or key in ("ecl", "fcl")
    }
