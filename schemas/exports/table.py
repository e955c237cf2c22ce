"""All entries of a run as one Arrow table, a row for each."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from chronoglot.schemas.exports.timeline_json import entry_record
from chronoglot.schemas.timelines import Timeline

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = 1


def timelines_table(timelines: Iterable[Timeline]) -> "pa.Table":
    """Rows in the order of topic, language and date. The schema's metadata has its version."""
    import pyarrow as pa

    from chronoglot.schemas.arrow import FORMAT_KEY

    text, day = pa.string(), pa.date32()
    source = [("article_id", text), ("language", text), ("published", day), ("url", text)]
    sentence = [
        ("text", text),
        ("original", text),
        *source,
        ("translator", text),
        ("generated", pa.bool_()),
        ("sources", pa.list_(pa.struct(source))),
        ("warning", text),
    ]
    schema = pa.schema(
        [
            ("topic", text),
            ("language", text),
            ("date", day),
            ("score", pa.float64()),
            ("sentences", pa.list_(pa.struct(sentence))),
            ("more", pa.list_(pa.struct(sentence))),
            ("articles", pa.map_(text, pa.int64())),
        ],
        metadata={FORMAT_KEY: str(FORMAT)},
    )
    rows = [
        {"topic": timeline.topic, "language": timeline.language, **entry_record(entry)}
        for timeline in sorted(timelines, key=lambda timeline: (timeline.topic, timeline.language))
        for entry in timeline.entries
    ]
    return pa.Table.from_pylist(rows, schema=schema)
