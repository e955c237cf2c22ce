"""Kinds of sentence that people report against other taggers. The values are model-labelled."""

import datetime as dt
import json
from pathlib import Path

import pytest
from support.tagging import tag_dates

from chronoglot.model.text.documents import clean_article
from chronoglot.schemas.articles import Article

FAULTS = Path(__file__).parents[2] / "faults"


def wordings():
    """Under each kind, rows of a language, a text, its days and perhaps its number of sentences."""
    for block in (FAULTS / "wordings.txt").read_text("utf-8").split("# ")[1:]:
        kind, *rows = block.strip().splitlines()
        for language, text, days, *count in (map(str.strip, row.split("|")) for row in rows):
            yield {
                "kind": kind,
                "language": language,
                "date": "2024-03-13",
                "text": text.replace("\\n", "\n"),
                "days": sorted(day if len(day) > 5 else f"2024-{day}" for day in days.split()),
            } | ({"sentences": int(count[0])} if count else {})


CASES = [
    *map(json.loads, (FAULTS / "sentences.jsonl").read_text("utf-8").splitlines()),
    *wordings(),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']} {case['language']}")
def test_days_and_sentences(case):
    day = dt.date.fromisoformat(case["date"])
    article = Article(text=case["text"], language=case["language"], date=day)
    sentences = tag_dates(clean_article(article)).sentences
    assert sorted({str(day) for each in sentences for day in each.days}) == case["days"]
    assert len(sentences) == case.get("sentences", len(sentences))
