"""Of an article that comes again, the later version is used. Paywall stubs are not copies."""

import json
import random

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to
from support.article_files import json_lines, write
from support.dam_story import local_pipeline

from chronoglot.model.text.duplicates import Header
from chronoglot.transforms import CleanArticles, ReadArticles
from chronoglot.transforms.ingest import article_batches
from chronoglot.transforms.ingest.article_shards import ShardFile
from chronoglot.transforms.readers.reading import read_records

REST = "Rescuers took two hundred people to a school by boat, the mayor told reporters at dawn."
MORE = (
    "Engineers had warned of cracks for three years. The water company planned repairs in autumn."
)
OTHER = "Dockers in Brenn went on strike against the new cranes."
DAY = "2031-05-02"


def toll(dead, *more, **fields):
    text = " ".join([f"At least {dead} people died when the dam above Orvela broke.", *more])
    return {"date": DAY, "text": text, **fields}


def wall(text, *titles, **fields):
    return [{"date": DAY, "title": each, "text": text, **fields} for each in titles]


HEADLINES = (
    "Mayor resigns over flooded valley",
    "Dockers strike against cranes",
    "Judge opens inquiry",
)
# Each is a topic: its files, and which of their records stay, counted through the files.
CASES = {
    "place": ([[toll(400, id="a"), toll(4, id="a")]], [1]),
    "day": ([[toll(4, id="a", date="2031-05-03")], [toll(400, id="a")]], [0]),
    "clock": (
        [[toll(4, id="a", date=f"{DAY} 18:00"), toll(400, id="a", date=f"{DAY} 09:00")]],
        [0],
    ),
    "zone": (
        [[toll(4, id="a", date=f"{DAY}T09:00-08:00"), toll(400, id="a", date=f"{DAY}T12:00Z")]],
        [0],
    ),
    "modified": ([[toll(4, id="a", date_modified=f"{DAY}T18:00Z"), toll(400, id="a")]], [0]),
    "address": (
        [
            [toll(400, url="http://www.post.example/a/?utm_source=x")],
            [toll(4, url="https://post.example/a")],
        ],
        [1],
    ),
    "tenth file": ([*([toll(n, id="a")] for n in range(100, 110)), [toll(4, id="a")]], [10]),
    "grown": ([[toll(400, id="a"), toll(4, REST, MORE, id="a")]], [1]),
    "reverted": ([[toll(4, id="a"), toll(400, id="a"), toll(4, id="a")]], [2]),
    "headline": ([[toll(4, id="a", title=f"{n} people died at dam") for n in (400, 4)]], [1]),
    "chinese": (
        [
            [
                {"id": "a", "text": f"大坝在夜间垮塌，洪水淹没了整个山谷，造成{n}人死亡。"}
                for n in (400, 4)
            ]
        ],
        [1],
    ),
    "row numbers": ([[toll(4, id="1")], [{"id": "1", "text": OTHER}]], [0, 1]),
    "home page": (
        [[toll(4, url="https://post.example"), {"url": "https://post.example", "text": OTHER}]],
        [0, 1],
    ),
    "shared menus": (
        [
            [toll(4, REST, MORE, id="1", title=HEADLINES[0])],
            [
                {
                    "id": "1",
                    "date": DAY,
                    "title": HEADLINES[1],
                    "text": f"{OTHER} {MORE} {REST[:50]}",
                }
            ],
        ],
        [0, 1],
    ),
    "later teaser": ([[toll(4, REST, MORE, id="a"), toll(4, id="a")]], [0, 1]),
    "other ids": ([[toll(400, id="a"), toll(4, id="b")]], [0, 1]),
    "a copy outlives it": ([[toll(400, id="a"), toll(400, id="b"), toll(4, id="a")]], [1, 2]),
    "retitled copy": (
        [
            [
                toll(4, id="a", title="Dam breaks at Orvela"),
                toll(4, id="b", title="People died at dam"),
            ]
        ],
        [0],
    ),
}


def check(paths, seen, expected):
    with local_pipeline() as pipeline:
        documents = pipeline | ReadArticles(paths) | CleanArticles()
        assert_that(documents | beam.Map(seen), equal_to(expected))


@pytest.mark.parametrize("weight", [1, 1_000_000])
def test_the_later_version_wins_in_any_order_and_sharding(tmp_path, monkeypatch, weight):
    monkeypatch.setattr(article_batches, "BATCH_WEIGHT", weight)
    paths, expected = [], []
    for topic, (files, staying) in CASES.items():
        places = []
        for number, records in enumerate(files):
            content = json_lines(each | {"topic": topic} for each in records)
            paths.append(write(tmp_path / f"{topic}-{number}.jsonl", content))
            places += [(str(paths[-1]), f"line {n + 1}") for n in range(len(records))]
        expected += [places[each] for each in staying]
    random.Random(weight).shuffle(paths)
    check(paths, lambda each: (each.file, each.position), expected)


def test_one_text_under_unrelated_headlines_is_a_wall_in_any_wording(tmp_path):
    records = wall(
        "Ymunwch heddiw am bunt y mis.", *HEADLINES, HEADLINES[0], url="https://post.example/join"
    )
    check(
        [write(tmp_path / "a.json", json.dumps(records))],
        lambda each: [(sentence.text, sentence.flaw == "headline") for sentence in each.sentences],
        [[(title, False)] for title in HEADLINES],
    )


@pytest.mark.parametrize(
    "notice",
    [
        *("Subscribe to continue", "This article is for subscribers only. Log in or sign up."),
        *(
            "Please enable JavaScript and disable any ad blocker.",
            "Abonnez-vous pour lire la suite",
        ),
        *("Suscríbete para seguir leyendo.", "Jetzt abonnieren und weiterlesen!", "订阅后阅读全文"),
        *("この記事は有料会員限定です。", "Оформите подписку, чтобы читать дальше."),
    ],
)
def test_a_notice_gives_way_to_the_summary_or_the_headline(notice):
    records = [*wall(notice, HEADLINES[0]), *wall(notice, HEADLINES[1], description=OTHER)]
    assert [each.text for each in read_records(records)] == [HEADLINES[0], OTHER]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Shares fall sharply", "The company lost 200,000 subscribers in the quarter."),
        (
            "Paper drops its paywall",
            "Readers can now access any article of the paper with no paywall.",
        ),
        (
            HEADLINES[0],
            "The mayor resigned over the flooded valley. Subscribe to continue reading.",
        ),
    ],
)
def test_news_about_subscriptions_and_teasers_stay(title, text):
    assert next(read_records(wall(text, title))).text == text


def test_a_shard_from_before_versions_is_still_read(tmp_path):
    [article] = read_records([toll(4, id="a")])
    shard = ShardFile(str(tmp_path), "a.parquet")
    shard.write([Header.of(article)], [article])
    later = ["time", "revised", "delivered", "sequence", "may_be_a_stub", "sketch"]
    pq.write_table(
        pq.read_table(tmp_path / "a.parquet").drop_columns(later), tmp_path / "a.parquet"
    )
    assert shard.headers() == [Header.of(article)]
