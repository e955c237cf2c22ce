import contextlib
import datetime as dt
import gzip
import json

import fsspec
import pytest
from hypothesis import given, settings, strategies as st

from chronoglot.schemas.errors import InputError
from chronoglot.transforms.readers.saved_timelines import parse_timelines, read_timelines

RULE = "-" * 32
FIRST, SECOND = dt.date(2030, 5, 1), dt.date(2030, 5, 2)
ENTRIES = [("2030-05-02", ["Él renunció."]), ("2030-05-01", []), ("2030-05-02", ["A\u2028B."])]
EXPECTED = [(FIRST, ()), (SECOND, ("Él renunció.", "A\u2028B."))]


def as_text(entries):
    return "".join("\n".join([day, *sentences, RULE, ""]) for day, sentences in entries)


def as_news_tls(entries):
    pairs = [[f"{day}T00:00:00", sentences] for day, sentences in entries]
    return json.dumps(pairs, ensure_ascii=False) + "\n"


def as_own(entries):
    days = [{"date": day, "sentences": [{"text": t} for t in texts]} for day, texts in entries]
    return json.dumps({"format": 1, "entries": days}, indent=1)


FORMATS = [as_text, as_news_tls, as_own]


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_sorts_days_and_merges_repeats(tmp_path, write, mark, newline):
    path = tmp_path / "timeline[1]"
    path.write_text(mark + write(ENTRIES), encoding="utf-8", newline=newline)
    [timeline] = read_timelines(path)
    assert list(timeline.items()) == EXPECTED


def test_reads_compressed_urls_and_several_timelines():
    with fsspec.open("memory://references/timelines.jsonl.gz", "wb") as file:
        file.write(gzip.compress(f"{as_news_tls(ENTRIES)}\n{as_news_tls(ENTRIES[:1])}".encode()))
    assert [*map(len, read_timelines("memory://references/timelines.jsonl.gz"))] == [2, 1]


def test_text_needs_no_tidy_rules():
    text = "2030-5-1\n\nOne.\n- ------\n2030-05-02 \nTwo.\n2030-05-01\nThree."
    assert parse_timelines(text, "t") == [{FIRST: ("One.", "Three."), SECOND: ("Two.",)}]


@pytest.mark.parametrize(
    ("write", "place"), [(as_text, "line 4"), (as_news_tls, "line 1, entry 2"), (as_own, "entry 2")]
)
@pytest.mark.parametrize("day", ["2030-05-0", "2030-02-30", "May 2030"])
def test_an_entry_with_no_valid_day_is_left_out_with_a_warning(caplog, write, place, day):
    text = write([("2030-05-01", ["Kept."]), (day, ["Lost."]), ("2030-05-02", ["Also."])])
    assert parse_timelines(text, "ref") == [{FIRST: ("Kept.",), SECOND: ("Also.",)}]
    [warning] = caplog.messages
    assert warning.startswith(f"ref, {place}: '{day}")
    assert warning.endswith("is not a valid day; entry left out")


BAD_FILES = {
    "found a timeline with no dated entry": b"",
    "no dated entry. Expected timeline.json": b"Just an article.\n",
    "not UTF-8 text": b"2030-05-01\n\xe9t\xe9",
    "format 2 is newer than this version": b'{"format": 2}',
    "not a timeline.json": b'{"text": "An article."}',
    'entry 1: expected a "date"': b'{"format": 1, "entries": [{"sentences": [1]}]}',
    r"line 2, entry 1: expected \[time": b'[["2030-05-01", []]]\n[["2030-05-01", "One."]]',
    "line 2: not valid JSON": b'[["2030-05-01", []]]\n[["2030-05-',
    "nested deeper than the limit of 32": b"[" * 1_000_000,
    "limit of 5,000 timeline entries": b"2030-05-01\n" * 5001,
    "limit of 10,000 sentences": b"2030-05-01\n" + b"A.\n" * 10_001,
    "line 1: a sentence is longer than the limit": b"2030-05-01\n" + b"A" * 20_001,
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_bad_files(tmp_path, message):
    (tmp_path / "bad").write_bytes(BAD_FILES[message])
    with pytest.raises(InputError, match=f"bad[:,] .*{message}"):
        read_timelines(tmp_path / "bad")


def test_missing_truncated_and_oversized_files(tmp_path):
    packed = gzip.compress(b"2030-05-01\n" + b"x" * 17_000_000, compresslevel=1)
    (tmp_path / "bomb.gz").write_bytes(packed)
    (tmp_path / "cut.gz").write_bytes(packed[:500])
    (tmp_path / "plain.xz").write_bytes(b"2030-05-01\nNot compressed at all.")
    (tmp_path / "plain.zip").write_bytes(b"2030-05-01\nNot compressed at all.")
    for name, message in {
        "bomb.gz": "longer than the limit of 16,000,000 characters",
        "cut.gz": "cannot be read: Compressed file ended",
        "plain.xz": "cannot be read",
        "plain.zip": "cannot be read",
        "absent": "cannot be read: No such file",
    }.items():
        with pytest.raises(InputError, match=f"{name}: {message}"):
            read_timelines(tmp_path / name)


SENTENCE = st.text(st.characters(exclude_categories=["Cc", "Cs"])).map(lambda text: f"a{text}.")
TIMELINE = st.dictionaries(st.dates(), st.lists(SENTENCE, max_size=3).map(tuple), min_size=1)


@pytest.mark.parametrize("write", FORMATS)
@given(timeline=TIMELINE)
def test_what_is_written_is_read_back(write, timeline):
    text = write([(day.isoformat(), sentences) for day, sentences in timeline.items()])
    assert parse_timelines(text, "t") == [timeline]


PIECES = st.sampled_from([*'[]{}",:\\\n -', "null", "1e999", "0000-00-00", "２０３０-05-01", RULE])
EDITS = st.lists(st.tuples(st.integers(0, 250), st.integers(0, 20), PIECES | st.text()), max_size=4)
JSON = st.recursive(
    st.none() | st.integers() | st.text() | st.just("2030-05-01"),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["date", "sentences", "text"]), inner)
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(st.sampled_from(FORMATS), EDITS, JSON)
def test_damaged_files_give_timelines_or_an_input_error(write, edits, value):
    damaged = write(ENTRIES)
    for start, length, inserted in edits:
        damaged = damaged[:start] + inserted + damaged[start + length :]
    for text in (damaged, json.dumps([value]), json.dumps({"format": 1, "entries": [value]})):
        with contextlib.suppress(InputError):
            for timeline in parse_timelines(text, "t"):
                assert list(timeline) == sorted(timeline)
                assert all(line == line.strip() != "" for day in timeline.values() for line in day)


@pytest.mark.parametrize("opening", ["", "[", '{"'])
@pytest.mark.parametrize("piece", ['"', '\\"', "\\", "- ", "1", "2030-05-", " ", "[]", "x\n----\n"])
def test_long_runs_are_refused_without_backtracking(opening, piece):
    # A quadratic pattern would not get through these within any test run.
    with pytest.raises(InputError, match=r"^t[:,] "):
        parse_timelines(opening + piece * 200_000 + "!", "t")
