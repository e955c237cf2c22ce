"""All entries of a run as one Arrow table, a row for each."""

from collections.abc import Iterable

import pyarrow as pa

from chronoglot.schemas.arrow import FORMAT_KEY, to_table
from chronoglot.schemas.parquet import parquet_bytes
from chronoglot.schemas.timeline_json import TIMELINE_FORMAT
from chronoglot.schemas.timelines import Entry, Timeline

TIMELINES_PER_PART = 200


def table_file(part: int, timelines: Iterable[Timeline]) -> tuple[str, bytes]:
    return f"timelines/part-{part:05}.parquet", parquet_bytes(timelines_table(timelines))


def timelines_table(timelines: Iterable[Timeline]) -> pa.Table:
    """Rows in the order of topic, language and date. The schema's metadata has its version."""
    ordered = sorted(timelines, key=lambda timeline: (timeline.topic, timeline.language))
    rows = [(timeline, entry) for timeline in ordered for entry in timeline.entries]
    table = to_table([entry for _, entry in rows], Entry)
    for place, name in enumerate(("topic", "language")):
        column = pa.array([getattr(timeline, name) for timeline, _ in rows], pa.string())
        table = table.add_column(place, name, column)
    return table.replace_schema_metadata({FORMAT_KEY: str(TIMELINE_FORMAT)})
