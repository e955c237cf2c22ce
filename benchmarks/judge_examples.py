"""The judge's model-labelled sentences. judge_labels/README.md says what the labels mean.

A sentence of a data set is known by a digest, and is looked up in the data folder.
"""

import datetime as dt
import functools
import gzip
import hashlib
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chronoglot.model.dates.tagging import find_mentions, with_mentions
from chronoglot.model.events.date_labels import without_label
from chronoglot.model.events.excerpts import as_judged
from chronoglot.model.judge.pieces import CLOSES, OPENS, with_day_marked
from chronoglot.model.text.documents import clean_article
from chronoglot.model.text.words import is_unspaced, stop_words
from chronoglot.pipelines.evaluation.datasets import load_dataset
from chronoglot.schemas.articles import Article
from chronoglot.schemas.read_options import ReadOptions
from chronoglot.transforms.readers.planning import read_articles

LABELS = Path(__file__).parent / "judge_labels"
_CHINESE_OPENING = 1500
_HEAD_WORDS, _FOR_AN_OPENER = 14, 10
_NO_CAPITALS = ("ar", "fa", "he", "hi", "ja", "ko", "th", "zh")


class Example(NamedTuple):
    source: str
    language: str
    text: str
    marked: str
    """As the judge reads it."""
    label: str
    digest: str
    """Of the sentence that was labelled, which its translations share."""


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=5).hexdigest()


def line_label(topic: str, day: dt.date, text: str) -> int | None:
    """How a sentence was labelled as a line of that story and day, if it was."""
    return _line_labels().get(f"{topic}\t{day}\t{digest(text)}")


@functools.cache
def _line_labels() -> dict[str, int]:
    rows = (LABELS / "lines.tsv").read_text().splitlines()
    return {row[:-2]: int(row[-1]) for row in rows}


def load_examples(data: Path) -> list[Example]:
    labels = dict(map(str.split, (LABELS / "digests.tsv").read_text().splitlines()))
    found = {}
    for source, language, text, marked, original in _sentences(data):
        if label := labels.get(key := digest(original)):
            found[text] = Example(source, language, text, marked, label, key)
    print(f"Found {len({each.digest for each in found.values()}):,} of {len(labels):,} sentences")
    examples = [*found.values(), *_written()]
    return [*examples, *_glued(examples), *_continued(examples)]


def _glued(examples: Sequence[Example]) -> Iterator[Example]:
    """As a scraper leaves them: a headline or caption, and then a lead with no stop between."""
    draw, groups = random.Random(0), defaultdict(list)
    for each in examples:
        if each.label[3] == "1" and each.source != "ntrex" and each.language not in _NO_CAPITALS:
            groups[each.source, each.language].append(each)
    for group in groups.values():
        heads = [each.text.rstrip(" .") for each in group if len(each.text.split()) < _HEAD_WORDS]
        heads = [each for each in heads if each[-1].isalnum()]
        for each in draw.sample(group, len(group) // 9 * bool(heads)):
            head = draw.choice(heads)
            text, marked = f"{head} {each.text}", f"{head} {each.marked}"
            yield each._replace(
                source="glued", text=text, marked=marked, label=f"{each.label[:3]}0"
            )


def _continued(examples: Sequence[Example]) -> Iterator[Example]:
    """Sound sentences, after a phrase that ties them to another or after one that does not."""
    draw = random.Random(0)
    for row in (LABELS / "openers.tsv").read_text("utf-8").splitlines():
        language, alone, *openers = row.split("\t")
        sound = [e for e in examples if e.language == language and e.label[1::2] == "21"]
        for opener in openers:
            for each in draw.sample(sound, min(len(sound), _FOR_AN_OPENER)):
                text, marked = (_after(opener, t, language) for t in (each.text, each.marked))
                label = f"{each.label[0]}{alone}{each.label[2:]}"
                yield each._replace(source="continued", text=text, marked=marked, label=label)


def _after(opener: str, text: str, language: str) -> str:
    if text.split()[0].lower() in stop_words(language):
        text = text[0].lower() + text[1:]
    return f"{opener}{' ' * (not is_unspaced(opener[0]))}{text}"


def _written() -> Iterator[Example]:
    for line in (LABELS / "written.tsv").read_text("utf-8").splitlines():
        language, label, shown = line.split("\t")
        text = marked = re.sub(f"[{OPENS}{CLOSES}]", "", shown)
        if OPENS in shown:
            marked = with_day_marked(text, shown.index(OPENS), shown.index(CLOSES) - 1)
        yield Example("written", language, text, marked, label, digest(text))


def _sentences(data: Path) -> Iterator[tuple[str, str, str, str, str]]:
    for source, article in _articles(data):
        document = clean_article(article)
        for sentence in with_mentions(document, find_mentions(document, "builtin")).sentences:
            text = without_label(sentence, False)
            for labelled in (text, sentence.text):
                yield source, document.language, text, as_judged(sentence), labelled
    for row in _rows(data / "entity-timelines.jsonl"):
        yield from (("editors", "en", text, text, text) for text in row["sentences"][:1])
    english = defaultdict(list)
    for row in _rows(data / "ntrex.jsonl"):
        english[row.pop("document")].append(row["en"])
        yield from (("ntrex", code, text, text, row["en"]) for code, text in row.items())
    for row in (row for file in sorted(data.glob("world-dates/*.jsonl")) for row in _rows(file)):
        for text, original in zip(row["text"].split("\n"), english[row["id"]], strict=False):
            yield "ntrex", row["language"], text, text, original


def _articles(data: Path) -> Iterator[tuple[str, Article]]:
    tasks = [
        task for name in ("ml-crisis", "t17", "entities") for task in load_dataset(data / name)
    ]
    for topic, task in {task.topic: task for task in tasks}.items():
        articles = read_articles(task.inputs, ReadOptions(topic=topic, language="en"))
        yield from ((topic, each) for each in articles if isinstance(each, Article))
    for row in _rows(data / "cnndm.jsonl"):
        yield "cnn", Article(text=row["text"], language="en", date=dt.date(2015, 3, 20))
    for row in _rows(data / "zh-stories.jsonl.gz"):
        text, day = row["text"][:_CHINESE_OPENING], dt.date.fromisoformat(row["date"])
        yield "zh", Article(text=text, title=row["title"], language="zh", date=day)
    for row in (
        row for code in ("de", "es", "fr", "it") for row in _rows(data / f"dates/{code}.jsonl")
    ):
        day = dt.date.fromisoformat(row["published"])
        yield "dates", Article(text=row["text"], language=row["language"], date=day)


def _rows(file: Path) -> list[dict[str, Any]]:
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    return list(map(json.loads, content.splitlines()))
