"""Input in many pieces, and what a store spares of reading it."""

import datetime as dt
import functools
import os
import pickle

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to
from apache_beam.transforms import combiners
from support.faults import SAMPLE, sample_articles, write_articles
from support.tagging import tag_dates

from chronoglot.model.events.excerpts import excerpt
from chronoglot.model.text.documents import clean_article
from chronoglot.pipelines.jobs import intake
from chronoglot.pipelines.jobs.intake import Intake, take_in
from chronoglot.pipelines.runtime.job import start_job
from chronoglot.pipelines.runtime.runners import Runner
from chronoglot.schemas.arrow import from_table
from chronoglot.schemas.articles import Article, Document
from chronoglot.schemas.parquet import read_table
from chronoglot.transforms.ingest import article_batches, cleaning, reading
from chronoglot.transforms.readers.planning import plan_reading, read_articles


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(reading, "plan_reading", functools.partial(plan_reading, piece_size=4096))
    monkeypatch.setattr(article_batches, "BATCH_WEIGHT", 2000)


@pytest.fixture
def night(tmp_path):
    def run(path, excerpts=False):
        with start_job("annotate", tmp_path / "out") as job:
            made = take_in(job, Intake(paths=[path], store=str(tmp_path / "store")), excerpts)
            rows = [from_table(read_table(each), Document, each) for each in made.paths]
        return by_id(each for shard in rows for each in shard), job.counters

    return run


@pytest.fixture
def parsed(monkeypatch):
    pieces, read = [], article_batches.read_piece
    monkeypatch.setattr(
        article_batches, "read_piece", lambda *all: pieces.append(all[0]) or read(*all)
    )
    return pieces


def by_id(documents):
    return sorted((each.id, each.topic, each.published, each.sentences) for each in documents)


def tagged(path):
    return [tag_dates(clean_article(each)) for each in read_articles(path)]


def write_parquet(path, articles):
    pq.write_table(pa.Table.from_pylist(articles), path, 4, compression="none")
    return path


@pytest.mark.parametrize(
    ("name", "write"), [("a.jsonl", write_articles), ("a.parquet", write_parquet)]
)
def test_a_file_is_parsed_once_and_only_its_changes_are_tagged(night, tmp_path, name, write):
    articles = sample_articles()
    path = write(tmp_path / name, [*articles, articles[0] | {"id": "last-copy"}])
    documents, counters = night(path)
    assert documents == by_id(tagged(SAMPLE))
    assert counters["read.in"] >= 4
    assert counters["articles.duplicate"] == 1

    # Neither the file's size nor its time shows the edit.
    before = path.stat()
    articles[20]["text"] = articles[20]["text"].replace("a ", "o ", 1)
    write(path, [*articles, articles[0] | {"id": "last-copy"}])
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    documents, counters = night(path)
    assert documents == by_id(tagged(write_articles(tmp_path / "edited.jsonl", articles)))
    assert [counters[n] for n in ("tag.in", "split.reused", "articles.duplicate")] == [1, 39, 1]
    assert counters["read.reused"] == counters["read.in"] - 1


def test_an_unchanged_file_is_not_parsed_and_its_rejects_are_still_listed(night, tmp_path, parsed):
    path = write_articles(tmp_path / "a.jsonl", [*sample_articles(), {"text": ""}])
    first, _ = night(path, excerpts=True)
    rejects = (tmp_path / "out/rejected.jsonl").read_text()
    assert first == by_id(map(excerpt, tagged(SAMPLE)))
    assert "the text is empty" in rejects
    parsed.clear()
    second, counters = night(path, excerpts=True)
    assert (second, parsed, counters["excerpt.reused"]) == (first, [], 40)
    assert (tmp_path / "out/rejected.jsonl").read_text() == rejects


def test_a_copy_is_read_again_once_its_original_has_left_the_input(night, tmp_path):
    original, other = sample_articles()[:2]
    copy = original | {"id": "copy", "date": "2024-12-01"}
    first = write_articles(tmp_path / "in/a.jsonl", [original])
    second = write_articles(tmp_path / "in/b.jsonl", [other, copy])
    assert night(tmp_path / "in")[1]["articles.duplicate"] == 1
    first.unlink()
    documents, counters = night(tmp_path / "in")
    assert documents == by_id(tagged(second))
    assert [counters[name] for name in ("read.reused", "split.reused", "split.in")] == [1, 1, 1]


def test_an_edit_to_a_line_that_runs_past_its_stretch_is_seen(night, tmp_path):
    def write(word):
        texts = [f"Report {n} says that the dam {'held and ' * 700}{word}." for n in range(4)]
        return write_articles(tmp_path / "a.jsonl", [{"text": text} for text in texts])

    night(write("stood"))
    assert night(path := write("broke"))[0] == by_id(tagged(path))


def test_a_date_follows_the_order_that_another_piece_settles(night, tmp_path):
    def day_with(proof):
        dates = ["2024-03-04"] * 60 + ["01/02/2024"] + ["2024-03-04"] * 40 + [proof]
        rows = [
            {"id": f"{n}", "date": date, "language": "en", "text": f"Report {n}{' again' * 20}."}
            for n, date in enumerate(dates)
        ]
        documents, _ = night(write_articles(tmp_path / "a.jsonl", rows))
        return next(day for name, _, day, _ in documents if name == "60")

    assert day_with("13/02/2024") == dt.date(2024, 2, 1)
    assert day_with("02/13/2024") == dt.date(2024, 1, 2)


def test_workers_start_only_for_much_new_input(night, tmp_path, monkeypatch):
    asked, run = [], intake.Job.run

    def run_alone(job, step, doing, build, parallel):
        asked.append(parallel)
        run(job, step, doing, build)

    monkeypatch.setattr(intake.Job, "run", run_alone)
    monkeypatch.setattr(intake, "_PARALLEL_FROM_BYTES", 10_000)
    for articles in (sample_articles(), sample_articles()[:1], sample_articles()):
        night(write_articles(tmp_path / f"{len(articles)}.jsonl", articles), excerpts=True)
    assert asked == [True, False, False]


def test_quick_pickles_keep_every_field():
    document = tag_dates(clean_article(Article(text="It fell on 4 March 2024.", url="u", id="i")))
    assert document.sentences[0].mentions
    assert b"_restore" in (packed := pickle.dumps(document))
    assert (type(pickle.loads(packed)), pickle.loads(packed)) == (Document, document)


def test_identical_batches_leave_one_copy():
    def build(pipeline):
        articles = pipeline | beam.Create([Article(text="The dam broke. " * 200)] * 5)
        assert_that(articles | cleaning.CleanArticles() | combiners.Count.Globally(), equal_to([1]))

    assert Runner().run("clean", build)["articles.duplicate"] == 4
