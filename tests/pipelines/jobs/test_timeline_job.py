import contextlib
import datetime as dt
import io
import json
import random
from types import SimpleNamespace

import apache_beam as beam
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.article_files import json_lines, write
from support.dam_story import (
    ARTICLES,
    SAMPLE,
    chronoglot,
    collect,
    needs_apertium,
    run_report,
    sample_articles,
)

from chronoglot.model.ranking import RANKERS
from chronoglot.model.summarizers import SUMMARIZERS
from chronoglot.model.text.language import detect_language
from chronoglot.pipelines import BuildTimelines, choose_models
from chronoglot.pipelines.methods import METHODS
from chronoglot.schemas import TimelineRequest, read_timeline
from chronoglot.schemas.warnings import Concern
from chronoglot.transforms import CleanArticles, ReadArticles, TagDates

pytestmark = needs_apertium

UNSAFE = "../../<b>dam"
VOLCANO = "calvessa-fiction"
RECORDS = [*sample_articles(), *({**each, "topic": UNSAFE} for each in ARTICLES)]
ERUPTION, AIRPORT = dt.date(2024, 3, 9), dt.date(2024, 3, 15)


def timeline(source, output, *flags):
    options = ("--target", "en,es", "--translator", "apertium", "--dates", "14")
    return chronoglot("timeline", source, "--output", output, *options, *flags)


def sentences_of(timeline):
    return [each for entry in timeline.entries for each in (*entry.sentences, *entry.more)]


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Two topics into two targets, from a file that also holds four records of no use."""
    root = tmp_path_factory.mktemp("job")
    copy = {**RECORDS[0], "id": "copy", "date": "2024-03-06"}
    wordless, undated = {"date": "2024-03-06", "text": "12 34"}, {"date": "?", "text": "It rained."}
    source = write(root / "a.jsonl", json_lines([*RECORDS, copy, wordless, undated]) + "{broken\n")
    output, out, err = root / "deep/down/out", io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        assert timeline(source, output) == 0
    saved = map(read_timeline, output.glob("*/*/timeline.json"))
    timelines = {(each.topic, each.language): each for each in saved}
    return SimpleNamespace(
        root=root, output=output, timelines=timelines, out=out.getvalue(), err=err.getvalue()
    )


def test_every_record_is_accounted_for(job):
    counts = {"read": 49, "used": 45, "duplicate": 1, "filtered": 1, "rejected": 2, "reused": 0}
    assert run_report(job.output)["counts"] == counts
    left_out = [*lines(job.output / "skipped.jsonl"), *lines(job.output / "rejected.jsonl")]
    assert [(each["position"], each["kind"]) for each in left_out] == [
        ("line 46", "duplicate"),
        ("line 47", "filtered"),
        ("line 48", "rejected"),
        ("line 49", "rejected"),
    ]
    assert "2 of 49 records were rejected" in job.err


def test_each_topic_and_target_gets_a_timeline_from_one_reading(job):
    assert set(job.timelines) == {(t, code) for t in (VOLCANO, UNSAFE) for code in ("en", "es")}
    assert run_report(job.output)["counters"]["tag"]["in"] == len(RECORDS)
    entries = sum(len(each.entries) for each in job.timelines.values())
    assert pq.read_table(job.output / "timelines").num_rows == entries
    assert job.out.endswith("index.html\n")
    for each in job.timelines.values():
        days = [entry.date for entry in each.entries]
        assert days == sorted(set(days))
        assert 2 <= len(days) <= 14
        assert all(len(entry.sentences) <= 2 for entry in each.entries)


def test_every_sentence_leads_back_to_its_article_word_for_word(job):
    articles = {(each["topic"], each["id"]): each for each in RECORDS}
    for (topic, target), each in job.timelines.items():
        assert {s.language == target for s in sentences_of(each)} == {True, False}
        for sentence in sentences_of(each):
            article = articles[topic, sentence.article_id]
            assert sentence.original in f"{article.get('title')}\n{article['text']}"
            assert (sentence.language, sentence.url) == (
                article["language"],
                article.get("url", ""),
            )
            assert str(sentence.published) == article["date"]
            assert bool(sentence.translator) != sentence.is_verbatim
            assert sentence.language == target or sentence.translator or sentence.warning


def test_a_language_with_no_translator_votes_and_gives_way_to_the_others(job):
    english = job.timelines[VOLCANO, "en"]
    [eruption] = [entry for entry in english.entries if entry.date == ERUPTION]
    assert eruption.articles["de"] == 2
    assert "de" not in {each.language for each in (*eruption.sentences, *eruption.more)}
    german = [each for each in sentences_of(english) if each.language == "de"]
    [airport] = [entry for entry in english.entries if entry.date == AIRPORT]
    assert german == [*airport.sentences, *airport.more]  # No other language tells that day.
    assert german == [each for each in sentences_of(english) if detect_language(each.text) == "de"]
    assert {each.warning for each in german} == {Concern.NO_TRANSLATOR}
    advice = "No translator from German to English: install an Apertium package"
    assert job.err.count(advice) == 1
    assert any(each.startswith(advice) for each in run_report(job.output)["warnings"])


def test_a_target_that_nothing_translates_into_gets_the_originals_and_says_so(tmp_path, capsys):
    german = [each for each in RECORDS if each["language"] in ("de", "fr")]
    source = write(tmp_path / "a.jsonl", json_lines(german))
    assert timeline(source, tmp_path / "out", "--target", "ja") == 0
    japanese = read_timeline(tmp_path / "out" / VOLCANO / "ja/timeline.json")
    assert {ERUPTION, AIRPORT} <= {entry.date for entry in japanese.entries}
    assert all(entry.sentences for entry in japanese.entries)
    assert all(each.text == each.original for each in sentences_of(japanese))
    assert {each.warning for each in sentences_of(japanese)} == {Concern.NO_TRANSLATOR}
    printed = capsys.readouterr()
    assert "No translator from French or German to Japanese" in printed.err
    lines = sum(len(entry.sentences) for entry in japanese.entries)
    assert f"{lines}行に警告があります" in printed.out


@pytest.mark.parametrize("translator", ["apertium", "google/flan-t5-small"])
def test_languages_that_a_named_translator_lacks_are_shown_as_written(tmp_path, translator):
    texts = {
        "ru": "Плотина над городом обрушилась ночью и затопила всю долину.",
        "uk": "Міський голова подав у відставку через руйнування греблі над містом.",
        "ar": "وصل الجيش إلى الوادي ومعه الماء والطعام للسكان بعد انهيار السد.",
    }
    articles = [
        {"language": code, "text": text, "date": f"2031-05-{day:02}"}
        for day, (code, text) in zip((5, 12, 20), texts.items(), strict=True)
    ]
    source, output = write(tmp_path / "a.jsonl", json_lines(articles)), tmp_path / "out"
    assert timeline(source, output, "--target=en", "--translator", translator) == 0
    shown = sentences_of(read_timeline(output / "all/en/timeline.json"))
    assert {each.language: each.text for each in shown} == texts
    assert run_report(output)["warned"] == 3


def test_an_unsafe_topic_name_stays_inside_the_output(job):
    ours = {job.output, job.output.with_suffix(".dossier")}
    outside = [p for p in job.root.rglob("*") if p.is_file() and ours.isdisjoint(p.parents)]
    assert outside == [job.root / "a.jsonl"]
    assert len(list(job.output.glob("b-dam-*/en/timeline.html"))) == 1
    assert "<b>dam" not in (job.output / "index.html").read_text("utf-8")


def test_order_shards_and_workers_do_not_change_the_timelines(job, tmp_path):
    shuffled = random.Random(7).sample(RECORDS, len(RECORDS))
    write(tmp_path / "in/b.jsonl", json_lines(shuffled[:7]))
    for number in range(3):
        rows = [{"title": "", "url": "", **each} for each in shuffled[7 + number :: 3]]
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / f"in/{number}.parquet")
    workers = ("--direct_num_workers", "2", "--direct_running_mode", "multi_threading")
    assert timeline(tmp_path / "in", tmp_path / "out", *workers) == 0
    saved = map(read_timeline, (tmp_path / "out").glob("*/*/timeline.json"))
    assert {(each.topic, each.language): each for each in saved} == job.timelines


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    """Fusion's timeline of the sample, under each other summarizer and each other ranker."""
    models = choose_models("en,es,fr,it", "en", translator="apertium")
    shape = {"target": "en", "dates": 3, "sentences": 2, "more": 0}

    def build(pipeline):
        documents = pipeline | ReadArticles(SAMPLE) | CleanArticles() | TagDates()
        requests = [TimelineRequest(**shape, summarizer=name) for name in ("fusion", *SUMMARIZERS)]
        name = beam.MapTuple(lambda request, made: (request.summarizer, made))
        branches = [documents | BuildTimelines(requests, models) | name]
        for ranker in RANKERS:
            ranked = BuildTimelines(
                [TimelineRequest(**shape | {"dates": 10})], models, ranker=ranker
            )
            name = beam.MapTuple(lambda _, made, by=ranker: (by, made))
            branches.append(documents | ranker >> (ranked | name))
        return branches | beam.Flatten()

    return dict(collect(tmp_path_factory.mktemp("variants"), build))


@pytest.mark.parametrize("summarizer", SUMMARIZERS)
def test_each_summarizer_fills_fusions_days(variants, summarizer):
    entries = variants[summarizer].entries
    assert len(entries) == 3
    assert ERUPTION in {entry.date for entry in entries}
    assert all(len({each.text for each in entry.sentences}) == 2 for entry in entries)
    assert all(
        each.translator or each.language == "en" for each in sentences_of(variants[summarizer])
    )
    assert {entry.date for entry in entries} == {each.date for each in variants["fusion"].entries}
    lines = {name: sentences_of(variants[name]) for name in ("fusion", *SUMMARIZERS)}
    assert {name for name in lines if lines[name] == lines[summarizer]} == {summarizer}


@pytest.mark.parametrize("ranker", RANKERS)
def test_each_ranker_gives_fusion_publication_days(variants, ranker):
    entries = variants[ranker].entries
    assert 1 <= len(entries) <= 10
    assert {str(entry.date) for entry in entries} <= {each["date"] for each in RECORDS}
    others = [name for name in ("fusion", *RANKERS) if name != ranker]
    scores = {name: [entry.score for entry in each.entries] for name, each in variants.items()}
    assert scores[ranker] not in [scores[name] for name in others]
    assert any(entry.sentences for entry in entries)


@pytest.mark.parametrize("method", METHODS)
def test_the_leads_flag_keeps_first_sentences(tmp_path, method):
    lead, later = "The dam above the town broke apart.", "Water filled every street of the town."
    source = write(tmp_path / "2031-05-05.txt", f"{lead} {later}")

    def shown(output, *flags):
        assert timeline(source, output, "--target=en", "--method", method, *flags) == 0
        return {each.text for each in sentences_of(read_timeline(output / "all/en/timeline.json"))}

    assert shown(tmp_path / "whole") == {lead, later}
    assert shown(tmp_path / "leads", "--leads=1") == {lead}
