"""The command is the public transforms, and a user's own steps and data fit between them."""

import csv
import dataclasses
import datetime as dt
import json
from dataclasses import replace

import apache_beam as beam
import pandas as pd
import pyarrow.parquet as pq
import pytest
from support.dam_story import SAMPLE, chronoglot, collect, local_pipeline, needs_apertium
from support.faults import NO_MODELS, TIMELINE, sample_articles, write_articles

from chronoglot.pipelines import BuildTimelines, build_timelines, choose_models
from chronoglot.schemas import (
    Article,
    DayDraft,
    DaySummary,
    Document,
    InputError,
    Mention,
    Models,
    ReadOptions,
    TimelineRequest,
    read_timeline,
)
from chronoglot.transforms import (
    AssembleTimeline,
    CleanArticles,
    FindEvents,
    FocusOnQuery,
    ReadArticles,
    ReadRecords,
    TagDates,
    WriteEntries,
    WriteRecords,
    WriteTimeline,
)

REQUESTS = [TimelineRequest(target="en")]


@pytest.fixture(scope="module")
def models():
    return choose_models("de,en,es,fr,it", "en", translator="apertium")


def tagged(pipeline, path=SAMPLE, **options):
    return pipeline | ReadArticles(path, ReadOptions(**options)) | CleanArticles() | TagDates()


@needs_apertium
@pytest.mark.parametrize("query", ["", "lava reaches the town"])
def test_three_lines_give_the_commands_timeline(tmp_path, models, query):
    requests = [TimelineRequest(target="en", query=query)]

    def build(pipeline):
        documents = pipeline | ReadArticles(SAMPLE) | CleanArticles() | TagDates()
        if query:
            documents |= FocusOnQuery(requests, models)
        entries = documents | FindEvents(requests, models) | WriteEntries(models)
        return (documents, entries) | AssembleTimeline(requests)

    flags = ("--target=en", "--translator=apertium", f"--query={query}", "--output", tmp_path / "o")
    assert chronoglot("timeline", SAMPLE, *flags) == 0
    [commands] = map(read_timeline, tmp_path.glob("o/*/en/timeline.json"))
    assert len(commands.entries) >= 5
    assert commands.title == query if query else "Orvela" in commands.title
    # Only a site needs to tell one query's timeline from another's.
    commands = dataclasses.replace(commands, topic="calvessa-fiction")
    assert collect(tmp_path, build) == [(requests[0], commands)]


@needs_apertium
def test_every_stage_can_be_saved_and_read_back(tmp_path, models):
    def through(record, records):
        with local_pipeline() as pipeline:
            _ = records(pipeline) | WriteRecords(tmp_path / record.__name__, record)
        return lambda start: (
            start | record.__name__ >> ReadRecords(tmp_path / record.__name__, record)
        )

    articles = through(Article, lambda start: start | ReadArticles(SAMPLE))
    documents = through(Document, lambda start: articles(start) | CleanArticles() | TagDates())
    events = through(DayDraft, lambda start: documents(start) | FindEvents(REQUESTS, models))
    entries = through(DaySummary, lambda start: events(start) | WriteEntries(models))
    saved = collect(tmp_path, lambda p: (documents(p), entries(p)) | AssembleTimeline(REQUESTS))
    assert saved == collect(tmp_path, lambda p: tagged(p) | BuildTimelines(REQUESTS, models))
    assert len(saved[0][1].entries) >= 5


def test_own_steps_see_plain_records_also_of_a_file_that_the_store_knows(tmp_path):
    def plain(record, kind):
        assert type(record) is kind
        return record

    def build(pipeline, store=tmp_path / "store"):
        return (
            pipeline
            | ReadArticles(SAMPLE, store=store)
            | "Articles" >> beam.Map(plain, Article)
            | beam.Filter(lambda article: "Orvela" in article.text)
            | CleanArticles(store=store)
            | "Cleaned" >> beam.Map(plain, Document)
            # These arrive only as their bundle ends.
            | beam.BatchElements(1000, 1000)
            | beam.FlatMap(list)
            | TagDates(store=store)
            | WriteRecords(tmp_path / "documents", Document)
        )

    wanted = sorted(each["id"] for each in sample_articles() if "Orvela" in each["text"])
    runs = []
    for _ in range(2):
        [shard] = collect(tmp_path, build)
        runs.append(pq.read_table(shard).sort_by("id"))
    assert runs[0]["id"].to_pylist() == wanted != []
    assert runs[0] == runs[1]


@pytest.mark.parametrize(
    ("wire", "message"),
    [
        (lambda p, m: p | ReadArticles(SAMPLE) | TagDates(), r"take Articles.*CleanArticles\(\)"),
        (lambda p, m: p | CleanArticles(), r"take the pipeline itself.*ReadArticles\(paths\)"),
        (
            lambda p, m: p | ReadArticles(SAMPLE) | CleanArticles() | BuildTimelines(REQUESTS, m),
            r"not tagged.*TagDates\(\)",
        ),
        (lambda p, m: tagged(p) | WriteEntries(m), r"take Documents.*FindEvents\(requests"),
        (lambda p, m: tagged(p) | AssembleTimeline(REQUESTS), r"one collection.*WriteEntries"),
        (
            lambda p, m: (
                ((d := tagged(p)), d | FindEvents(REQUESTS, m)) | AssembleTimeline(REQUESTS)
            ),
            r"take DayDrafts.*WriteEntries\(models\)",
        ),
        (
            lambda p, m: tagged(p) | BuildTimelines(REQUESTS, m) | WriteTimeline("unused"),
            r"take pairs.*beam.Values\(\)",
        ),
    ],
)
def test_wrong_wiring_is_refused_before_anything_runs(wire, message):
    with pytest.raises(InputError, match=message):
        wire(local_pipeline(), Models())


def test_a_missing_stage_is_named_behind_a_users_step_too(tmp_path):
    def built(own_step, query=""):
        request = TimelineRequest(target="en", summarizer="textrank-bm25", query=query)

        def build(pipeline):
            documents = pipeline | ReadArticles(SAMPLE) | CleanArticles() | beam.Map(own_step)
            return documents | FindEvents([request], Models())

        return collect(tmp_path, build)

    def own_tagger(document):
        mention = Mention(dt.date(2024, 3, 4), 0, 1, "explicit")
        sentences = [replace(each, mentions=(mention,)) for each in document.sentences]
        return replace(document, sentences=tuple(sentences)) if "en" in document.id else document

    with pytest.raises(Exception, match=r"Apply TagDates\(\) first"):
        built(lambda document: document)
    with pytest.raises(Exception, match=r"follows FocusOnQuery\(requests, models\)"):
        built(own_tagger, "lava")
    assert dt.date(2024, 3, 4) in {draft.day.date for draft in built(own_tagger)}


def test_the_transforms_have_beams_type_hints():
    hints = TagDates().get_type_hints()
    assert (hints.input_types[0], hints.output_types[0]) == ((Document,), (Document,))
    assert tagged(local_pipeline()).element_type is Document


@pytest.fixture
def desks(tmp_path):
    rows = [
        each | {"Desk": f"={each['language']}", "rights": {"until": 2030}, "secret": "s3cret"}
        for each in sample_articles()
    ]
    return write_articles(tmp_path / "desks.jsonl", rows)


@pytest.fixture
def saved(tmp_path, desks):
    with local_pipeline() as pipeline:
        documents = tagged(pipeline, desks, keep_columns=["desk"])
        _ = documents | WriteRecords(tmp_path / "saved", Document)
    return tmp_path / "saved"


def read_back(folder, frame):
    (folder / "filtered").mkdir(exist_ok=True)
    frame.to_parquet(folder / "filtered/mine.parquet")
    return collect(folder, lambda start: start | ReadRecords(folder / "filtered", Document))


def test_documents_that_were_filtered_in_pandas_are_read(tmp_path, saved):
    everything = collect(tmp_path, lambda start: start | ReadRecords(saved, Document))
    frame = pd.read_parquet(saved)
    spanish = frame[frame.language == "es"].assign(published=lambda f: pd.to_datetime(f.published))
    found = {each.id: each for each in read_back(tmp_path, spanish)}
    assert found == {each.id: each for each in everything if each.language == "es"}
    assert found["es-01"].extra == {"desk": "=es"}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame.drop(columns="sentences"), "missing the column `sentences`"),
        (lambda frame: frame.assign(topic=7), "Expected `str`, got `int` - at the column `topic`"),
    ],
)
def test_a_wrong_column_is_named(tmp_path, saved, spoil, message):
    with pytest.raises(Exception, match=f"mine.parquet, row 1: not a Document: .*{message}"):
        read_back(tmp_path, spoil(pd.read_parquet(saved)))


def test_a_second_write_replaces_the_shards_of_the_first(tmp_path):
    (tmp_path / "part-00001-of-00002.parquet").touch()
    (tmp_path / "mine.txt").touch()
    with local_pipeline() as pipeline:
        _ = pipeline | beam.Create([]) | WriteRecords(tmp_path, Document)
    assert sorted(each.name for each in tmp_path.iterdir()) == [
        "mine.txt",
        "part-00000-of-00001.parquet",
    ]


def test_only_the_columns_that_are_asked_for_travel_with_a_line(tmp_path, desks):
    out, store = tmp_path / "out", ("--store", tmp_path / "store")
    for keep, extra in (
        ((), {}),
        (("--keep-columns=Desk,rights.until",), {"Desk": "=en", "rights.until": "2030"}),
        (("--keep-columns=rights",), {"rights": json.dumps({"until": 2030})}),
        (("--keep-columns=desk",), {"desk": "=en"}),
    ):
        assert chronoglot("timeline", desks, *NO_MODELS, *keep, *store, "--output", out) == 0
        entries = read_timeline(out / TIMELINE / "timeline.json").entries
        assert [entry.sentences[0].extra for entry in entries] == [extra] * len(entries) != []
    with open(out / TIMELINE / "timeline.csv", encoding="utf-8-sig") as file:
        assert {row["extra.desk"] for row in csv.DictReader(file)} == {"'=en"}
    assert not any(b"s3cret" in each.read_bytes() for each in out.rglob("*") if each.is_file())


@pytest.mark.parametrize(
    ("command", "table"), [("annotate", "sentences"), ("summarize", "summaries")]
)
def test_the_other_commands_keep_columns_too(tmp_path, command, table):
    row = {"text": "The dam above the town broke today.", "date": "2031-05-05", "desk": "home"}
    pd.DataFrame([row]).to_parquet(path := tmp_path / "in.parquet")
    flags = ["--target=en", "--clues=plain"] * (command == "summarize")
    assert chronoglot(command, path, *flags, "--keep-columns=desk", "--output", tmp_path / "o") == 0
    assert pq.read_table(tmp_path / "o" / table)["extra"].to_pylist() == [[("desk", "home")]]


def test_a_kept_column_that_no_file_has_is_refused(desks):
    with pytest.raises(InputError, match=r"no column 'dsek'.*'Desk'.*--keep-columns"):
        build_timelines(desks, "en", keep_columns=["dsek"])


@pytest.mark.slow
def test_an_articles_own_extra_reaches_the_default_methods_lines():
    text = "The dam above the town broke on Monday and flooded the whole valley."
    article = Article(text=text, date=dt.date(2031, 5, 6), language="en", extra={"desk": "home"})
    [timeline] = build_timelines([article], "en")
    assert [entry.sentences[0].extra for entry in timeline.entries] == [{"desk": "home"}]
