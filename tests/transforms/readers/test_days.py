"""Dates and languages, as they are written."""

import datetime as dt

import pytest
from babel.dates import format_date
from hypothesis import given, strategies as st
from support.article_files import json_lines, read, read_clean, write

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.languages import normalize_language
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.reading import read_records


def read_day(value, language="", **options):
    record = {"text": "A.", "date": value, "language": language}
    [result] = read_records([record], ReadOptions(**options))
    return getattr(result, "reason", None) or result.date


@pytest.mark.parametrize(
    "value",
    [
        *("2011-02-15", "2011/2/15", "20110215", 20110215, "20110215T140000Z", "20110215140000"),
        *("2011-02-15T23:59:00-08:00", "2011-02-15 00:10:00+0900", "2011年2月15日 08:00"),
        *("Tue, 15 Feb 2011 23:30:00 -0800", "Tue Feb 15 00:30:00 +0900 2011", "15-Feb-11"),
        *("February 15th, 2011 at 3 p.m.", "Feb. 15, 2011, 3:04 PM EST", "15/02/2011 10:00"),
        *("2/15/11", "15.02.2011", "mar., 15 feb 2011", "martes, 15 de febrero de 2011"),
        *("15 fevrier 2011 à 14h30", "15. Februar 2011, 14.30 Uhr", "15 февраля 2011 г."),
        *(1297771200, "1297771200.5", 1297771200000, 1297771200 * 10**9, 40589, "40589,75"),
        dt.datetime(2011, 2, 15, 23, tzinfo=dt.timezone(dt.timedelta(hours=-8))),
    ],
)
def test_the_day_is_the_publishers_own(value):
    assert read_day(value) == dt.date(2011, 2, 15)


@pytest.mark.parametrize(
    "value",
    ["2011", "2011-02", "May 2011", "2011-02-30", "0001-01-01", "soon", 0, True, "9" * 99, [1]],
)
def test_what_is_no_day_is_rejected(value):
    assert "cannot be read" in read_day(value)


def test_a_month_name_is_read_in_the_articles_language():
    assert read_day("3 listopada 2011", "pl") == dt.date(2011, 11, 3)
    assert read_day("3 listopada 2011", "hr") == dt.date(2011, 10, 3)


@given(
    day=st.dates(dt.date(1900, 1, 1), dt.date(2100, 1, 1)),
    language=st.sampled_from(["en", "es", "fr", "it", "de", "pt", "zh", "ru", "nl", "tr", "ar"]),
    style=st.sampled_from(["long", "full"]),
    declared=st.booleans(),
)
def test_written_dates_read_back(day, language, style, declared):
    assert read_day(format_date(day, style, language), language if declared else "") == day


@given(st.text("0123456789 -/.:T年²٣mayfeb", max_size=24) | st.floats() | st.integers())
def test_any_cell_is_a_day_or_a_rejection(value):
    day = read_day(value, date_order="day-first")
    assert day is None or isinstance(day, dt.date) or "cannot be read" in day


def dated(tmp_path, *dates):
    return write(tmp_path / "a.jsonl", json_lines({"text": "A.", "date": date} for date in dates))


@pytest.mark.parametrize(("proof", "first"), [("13/02/2024", "02-01"), ("02/13/2024", "01-02")])
@pytest.mark.parametrize("lead_in", [0, 200])
def test_one_date_settles_the_order_of_the_whole_file(tmp_path, proof, first, lead_in):
    path = dated(tmp_path, *["2024-01-01"] * lead_in, *["01/02/2024"] * 200, proof)
    assert str(read_clean(path)[lead_in].date) == f"2024-{first}"


def test_an_open_order_stops_and_names_the_flag(tmp_path):
    path = dated(tmp_path, "03/03/2024", "01/02/2024")
    with pytest.raises(
        InputError, match=r"a.jsonl: the date '01/02/2024' \(line 2\).*--date-order"
    ):
        read(path)
    assert read_clean(path, date_order="month-first")[1].date == dt.date(2024, 1, 2)


def test_both_orders_in_one_file(tmp_path):
    path = dated(tmp_path, "13/02/2024", "02/13/2024")
    with pytest.raises(InputError, match=r"\(line 1\) is day-first, but .* is month-first"):
        read(path)
    _, [rejected] = read(path, date_order="day-first")
    assert rejected.reason == "the date '02/13/2024' cannot be read as day-first"


@pytest.mark.parametrize(
    ("written", "code"),
    [
        *(("English", "en"), (" EN ", "en"), ("pt-BR", "pt"), ("zh_Hant_TW", "zh"), ("deu", "de")),
        *(("ger", "de"), ("Español", "es"), ("中文", "zh"), ("Chinese (Simplified)", "zh")),
        *(("iw", "he"), ("no", "no"), ("tl", "tl"), ("Lao", "lo"), ("en_US.UTF-8", "en")),
        *(("", None), ("und", None), ("xx", None), ("../en", None), ("Unknown language", None)),
    ],
)
def test_languages(written, code):
    assert normalize_language(written) == code
