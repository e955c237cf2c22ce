import dataclasses
import datetime as dt
import types
import typing
from collections.abc import Mapping

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings, strategies as st

from chronoglot.schemas import (
    Article,
    ArticleSummary,
    Document,
    InputError,
    LeftOut,
    Sentence,
    Timeline,
    TimelineRequest,
)
from chronoglot.schemas.arrow import FORMAT_KEY, from_table, record_schema, to_table
from chronoglot.schemas.articles import AnnotatedSentence
from chronoglot.schemas.candidates import DayDraft, DayPool, DaySummary

RECORDS = [Article, LeftOut, Document, AnnotatedSentence, Timeline, ArticleSummary]
BETWEEN_STAGES = [DayPool, DayDraft, DaySummary]
_VALUES = {
    int: st.integers(-(2**63), 2**63 - 1),
    float: st.floats(allow_nan=False),
    str: st.text(max_size=4),
    dt.datetime: st.datetimes(timezones=st.just(dt.UTC)),
    TimelineRequest: st.builds(
        TimelineRequest, target=st.just("es"), dates=st.none() | st.just(3), end=st.dates()
    ),
}


def values(hint):
    arguments = typing.get_args(hint)
    if hint in _VALUES:
        return _VALUES[hint]
    if dataclasses.is_dataclass(hint):
        return st.builds(hint, **{n: values(h) for n, h in typing.get_type_hints(hint).items()})
    if isinstance(hint, types.UnionType):
        return st.none() | values(arguments[0])
    if typing.get_origin(hint) is tuple:
        return st.lists(values(arguments[0]), max_size=2).map(tuple)
    if typing.get_origin(hint) is Mapping:
        return st.dictionaries(*map(values, arguments), max_size=2)
    return st.from_type(hint)


@pytest.mark.parametrize("record", [*RECORDS, *BETWEEN_STAGES])
@settings(max_examples=15)
@given(data=st.data())
def test_records_survive_parquet_and_slicing(record, data):
    records = data.draw(st.lists(values(record), max_size=3))
    file = pa.BufferOutputStream()
    pq.write_table(to_table(records, record), file, row_group_size=2)
    table = pq.read_table(pa.BufferReader(file.getvalue()))
    assert from_table(table, record, "file") == records
    assert from_table(table.slice(1), record, "file") == records[1:]


def test_annotated_sentences_have_the_documented_types():
    schema = record_schema(AnnotatedSentence)
    assert schema.field("dates").type == pa.list_(pa.date32())
    assert schema.field("published").type == pa.date32()


def test_a_field_that_a_file_lacks_takes_its_default():
    article = Article(text="A.", date=dt.date(2031, 5, 5), topic="dam")
    table = to_table([article], Article).drop_columns("topic")
    assert from_table(table, Article, "old") == [dataclasses.replace(article, topic="all")]


def test_other_records_and_newer_formats_are_refused():
    table = to_table([Sentence("A.")], Sentence)
    with pytest.raises(
        InputError, match=r"a\.parquet: holds Sentence records, not Article records"
    ):
        from_table(table, Article, "a.parquet")
    newer = table.replace_schema_metadata(table.schema.metadata | {FORMAT_KEY: b"2"})
    with pytest.raises(InputError, match=r"a\.parquet: format 2 is newer .* upgrade"):
        from_table(newer, Sentence, "a.parquet")
