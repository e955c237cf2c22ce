"""Files in the shapes that tools and sites really write. The texts and values are model-written."""

import json
from pathlib import Path

import pytest
from support.article_files import read
from support.tagging import tag_dates

from chronoglot.model.text.documents import clean_article

FILES = Path(__file__).parents[2] / "faults/files"
EXPECTED = json.loads((FILES / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_file_gives_its_articles(name):
    expected = EXPECTED[name]
    articles, left_out = read(FILES / name)
    documents = [tag_dates(clean_article(each)) for each in articles]
    sentences = [(each, document) for document in documents for each in document.sentences]

    def having(phrase):
        return [pair for pair in sentences if phrase in pair[0].text]

    assert len(documents) == expected["articles"]
    assert [phrase for phrase in expected["must_contain"] if len(having(phrase)) != 1] == []
    assert [phrase for phrase in expected["must_not_contain"] if having(phrase)] == []
    rejected = [each for each in left_out if each.kind == "rejected"]
    assert len(rejected) == expected.get("rejected_at_least", 2 * (name == "date-ago-a.csv"))
    if "published" in expected:
        assert sorted(str(each.published) for each in documents) == sorted(expected["published"])
    for phrase in expected.get("no_flaw", ()):
        assert having(phrase)[0][0].flaw == ""
    for phrase, language in expected.get("languages", {}).items():
        assert having(phrase)[0][1].language == language
    for phrase, days in expected.get("sentence_days", {}).items():
        assert list(map(str, having(phrase)[0][0].days)) == days
