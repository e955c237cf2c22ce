"""The table of an evaluation's results."""

from collections.abc import Iterable
from dataclasses import asdict

import pyarrow as pa

from chronoglot.schemas.arrow import FORMAT_KEY
from chronoglot.schemas.parquet import parquet_bytes
from chronoglot.schemas.scores import MEASURES, RESULT_LABELS, VARIANTS, Result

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
    return parquet_bytes(pa.Table.from_pylist(rows, schema=results_schema()))
