"""Kinds of sentence that people report against other taggers. The values are model-labelled."""

import datetime as dt
import json
from pathlib import Path

import pytest
from support.tagging import tag_dates

from chronoglot.model.text.documents import clean_article
from chronoglot.schemas.articles import Article

LINES = (Path(__file__).parents[2] / "faults/sentences.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize(
    "case", list(map(json.loads, LINES)), ids=lambda case: f"{case['kind']} {case['language']}"
)
def test_days_and_sentences(case):
    day = dt.date.fromisoformat(case["date"])
    article = Article(text=case["text"], language=case["language"], date=day)
    sentences = tag_dates(clean_article(article)).sentences
    assert sorted({str(day) for each in sentences for day in each.days}) == case["days"]
    assert len(sentences) == case.get("sentences", len(sentences))
