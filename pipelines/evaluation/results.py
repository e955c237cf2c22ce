"""The table of an evaluation's results."""

import os
from collections.abc import Iterable
from dataclasses import asdict

import pyarrow as pa
import pyarrow.parquet as pq

from chronoglot.schemas.arrow import FORMAT_KEY
from chronoglot.schemas.errors import InputError
from chronoglot.schemas.scores import MEASURES, RESULT_LABELS, VARIANTS, Result, Scores

RESULTS_FORMAT = 1


def results_schema() -> pa.Schema:
    """A result's labels, then the keys of its scores. What was not computed is null."""
    ratios = pa.struct([(name, pa.float64()) for name in ("precision", "recall", "f1")])
    by_measure = pa.struct([(measure, ratios) for measure in MEASURES])
    parts = [("date", ratios), *((variant, by_measure) for variant in VARIANTS)]
    labels = [(label, pa.string()) for label in RESULT_LABELS]
    subsets = [("ecl", pa.struct(parts)), ("fcl", pa.struct(parts))]
    return pa.schema(
        [*labels, *parts, *subsets, ("signature", pa.string())],
        metadata={FORMAT_KEY: str(RESULTS_FORMAT)},
    )


def results_parquet(results: Iterable[Result]) -> bytes:
    ordered = sorted(results, key=lambda result: result.labels)
    rows = [asdict(result) | result.scores for result in ordered]
    file = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, schema=results_schema()), file)
    return bytes(file.getvalue())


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
