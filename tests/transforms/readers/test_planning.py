"""Finding files, what their folders mean, and splitting large ones."""

import datetime as dt
import pickle

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, strategies as st
from support.article_files import RECORDS, as_records, json_lines, read, read_clean, write

from chronoglot.schemas.errors import InputError
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.planning import plan_reading
from chronoglot.transforms.readers.reading import read_piece

DAY = "2031-05-02"
CORPUS = [f"set/es/flood/{DAY}/a.txt", f"set/fr/flood/{DAY}/a.txt"]


@pytest.mark.parametrize(
    ("files", "given_path", "expected"),
    [
        (CORPUS, "set", ("es", "flood", f"es/flood/{DAY}/a")),
        (CORPUS, "set/es", ("es", "flood", f"es/flood/{DAY}/a")),
        (CORPUS, "set/es/flood", ("es", "flood", f"es/flood/{DAY}/a")),
        (CORPUS, "set/*/flood/*/*.txt", ("es", "flood", f"es/flood/{DAY}/a")),
        (CORPUS[:1], "set/es/flood", ("", "flood", f"es/flood/{DAY}/a")),
        ([f"it/news/{DAY}/a.txt"], "it/news", ("", "all", f"{DAY}/a")),
        ([f"articles/{DAY}/a.txt"], ".", ("", "all", f"articles/{DAY}/a")),
        ([f"mine/{DAY}/a.txt"], "mine", ("", "all", f"{DAY}/a")),
        ([f"mine/flood/{DAY}/a.txt"], "mine", ("", "flood", f"flood/{DAY}/a")),
        ([f"fire/{DAY}/a.txt", f"flood/{DAY}/a.txt"], "f*", ("", "fire", f"fire/{DAY}/a")),
        ([f"pt-BR/{DAY}/a.txt"], ".", ("pt", "all", f"pt-BR/{DAY}/a")),
        ([f"flood/Spanish/{DAY}/a.txt"], ".", ("es", "flood", f"flood/Spanish/{DAY}/a")),
        ([f"es/uk/{DAY}/a.txt"], ".", ("es", "uk", f"es/uk/{DAY}/a")),
        (["es/2031/05/02/post/a.txt"], ".", ("es", "all", "es/2031/05/02/post/a")),
        ([f"{DAY}-dam.txt"], ".", ("", "all", f"{DAY}-dam")),
    ],
)
def test_folders_of_text(tmp_path, monkeypatch, files, given_path, expected):
    monkeypatch.chdir(tmp_path)
    for file in files:
        write(tmp_path / file, "\ufeffOne.\r\nTwo.\r\n")
    article = read_clean(given_path)[0]
    assert (article.language, article.topic, article.id) == expected
    assert (article.date, article.text) == (dt.date(2031, 5, 2), "One.\nTwo.")
    assert article.file == str(tmp_path / files[0])


def test_text_with_no_date(tmp_path):
    path = write(tmp_path / "a.txt", "One.")
    assert read_clean(path)[0].date is None
    assert "a folder named like 2024-01-31" in read(path, require_date=True)[1][0].reason


def test_the_folder_of_articles_jsonl_is_a_topic_only_in_a_data_set(tmp_path):
    path = write(tmp_path / "flood/articles.jsonl", json_lines(RECORDS[:1]))
    assert read_clean(path)[0].topic == "all"
    assert read_clean(tmp_path)[0].topic == "flood"
    write(tmp_path / "flood/keywords.json", '["dam"]')
    assert read_clean(path)[0].topic == read_clean(path.parent)[0].topic == "flood"


def test_partition_folders_stand_for_columns(tmp_path):
    write(tmp_path / f"topic=big%20flood/lang=es/date={DAY}/part-0.json", '{"text": "Uno."}')
    [article] = read_clean(tmp_path)
    assert (article.topic, article.language, str(article.date)) == ("big flood", "es", DAY)


def test_a_walk_passes_over_what_is_not_articles_and_reads_each_file_once(tmp_path):
    others = [".hidden.txt", ".git/a.txt", "README.txt", "a.timeml", "reference/flood.txt"]
    others += ["keywords.json", "timelines.jsonl", "~$a.xlsx"]
    others += ["store/chronoglot-store.json", "store/embeddings/0.parquet"]
    others += ["out/run.json", "out/rejected.jsonl", "out/timelines/0.parquet"]
    others += [
        f"out/all/en/{name}" for name in ("timeline.json", "timelinejs.json", "timeline.txt")
    ]
    for name in others:
        write(tmp_path / name, "Not an article.")
    path = write(tmp_path / "a [1].txt", "One.")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "link.txt").symlink_to(path)
    articles, others = read(tmp_path, path, tmp_path / "a*.txt")
    assert [a.text for a in articles] == ["One."]
    assert {each.reason for each in others} == {"its ending is unknown"}


def test_a_stray_file_in_a_folder_is_left_out_with_its_reason(tmp_path):
    write(tmp_path / "a.jsonl", json_lines(RECORDS))
    write(tmp_path / "budget.csv", "item,cost\npens,3\nink,4\n")
    write(tmp_path / "empty.jsonl", "")
    articles, (stray, empty) = read(tmp_path)
    assert len(articles) == 3
    assert stray.reason.startswith("no text column; the columns found are 'item', 'cost'")
    assert empty.reason == "the file holds no records"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "missing: no such file or folder"),
        ("*.csv", r"\*.csv: nothing matches"),
        ("a.odt", "a.odt: unknown file type"),
        (".", "no article files are there"),
    ],
)
def test_a_path_with_nothing_to_read(tmp_path, name, message):
    write(tmp_path / "a.odt", "x")
    with pytest.raises(InputError, match=message):
        plan_reading([tmp_path / name])


def test_addresses_of_other_file_systems():
    memory = fsspec.filesystem("memory")
    memory.pipe({"/bucket/a.jsonl": json_lines(RECORDS).encode(), f"/bucket/{CORPUS[0]}": b"Uno."})
    *records, text = read_clean("memory://bucket")
    assert as_records(records) == RECORDS
    assert (text.id, text.file) == (f"es/flood/{DAY}/a", f"memory:///bucket/{CORPUS[0]}")
    memory.rm("/bucket", recursive=True)


def read_pieces(pieces):
    sent = pickle.loads(pickle.dumps(pieces))
    return [record for piece in sent for record in read_piece(piece, ReadOptions())]


@given(
    lengths=st.lists(st.integers(1, 90), min_size=8, max_size=20),
    piece_size=st.integers(20, 120),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_split_lines_are_each_read_once(tmp_path_factory, lengths, piece_size, ending):
    records = [{"text": "é" * length, "date": "01/02/2024"} for length in lengths]
    records[-1]["date"] = "13/02/2024"
    content = json_lines(records).replace("\n", ending).rstrip()
    path = write(tmp_path_factory.getbasetemp() / "split.jsonl", content)
    pieces = plan_reading([path], piece_size=piece_size)
    articles = read_pieces(pieces)
    assert len(pieces) > 1
    assert sum(piece.size for piece in pieces) == path.stat().st_size
    assert [len(article.text) for article in articles] == lengths
    assert {article.date.month for article in articles} == {2}
    assert len({article.position for article in articles}) == len(lengths)


def test_parquet_splits_by_row_groups(tmp_path):
    table = pa.table({"text": [f"Article {number}." for number in range(1, 101)]})
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=10)
    pieces = plan_reading([tmp_path / "a.parquet"], piece_size=100)
    assert len(pieces) == 10
    assert [(a.position, a.text) for a in read_pieces(pieces)] == [
        (f"row {number}", f"Article {number}.") for number in range(1, 101)
    ]


def test_small_files_are_grouped(tmp_path):
    for number in range(10):
        write(tmp_path / f"{number}.txt", "a" * 5000)
    assert [piece.size for piece in plan_reading(tmp_path, piece_size=20_000)] == [
        20_000,
        20_000,
        10_000,
    ]
